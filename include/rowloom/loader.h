// Writing many cells at once from a program. rowloom/import.h does it from files.

#pragma once

#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "rowloom/column.h"
#include "rowloom/load.h"

namespace rowloom {

// The part of Loader that does not depend on the row type.
class LoaderHandle {
 public:
  LoaderHandle(LoaderHandle&&) noexcept;
  LoaderHandle& operator=(LoaderHandle&&) noexcept;
  ~LoaderHandle();

  // Makes all the cells visible and durable at once, or none. Fails if an Add did. Ends the load
  // either way.
  absl::StatusOr<LoadReport> Commit();

 protected:
  static absl::StatusOr<LoaderHandle> Begin(const ColumnHandle& column, LoadOptions options);

  absl::Status Write(RowId id, const google::protobuf::Message& value);

 private:
  struct Impl;

  explicit LoaderHandle(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

// A load of one column, for one thread at a time. Dropping it before Commit changes nothing.
template <typename Row>
class Loader : public LoaderHandle {
 public:
  // The value replaces the cell as in Column::Put, whatever the mode. Ids may come in any
  // order and exceed memory; of equal ids the last wins.
  absl::Status Add(RowId id, const Row& value) { return Write(id, row_traits::MessageOf(value)); }

 private:
  template <typename R>
  friend absl::StatusOr<Loader<R>> BeginLoad(const Column<R>& column, LoadOptions options);

  explicit Loader(LoaderHandle loader) : LoaderHandle(std::move(loader)) {}
};

// Waits for any other load of the column. FailedPrecondition if this thread began that one.
template <typename Row>
absl::StatusOr<Loader<Row>> BeginLoad(const Column<Row>& column, LoadOptions options) {
  absl::StatusOr<LoaderHandle> loader = Loader<Row>::Begin(column, std::move(options));
  if (!loader.ok()) return loader.status();
  return Loader<Row>(*std::move(loader));
}

template <typename Row>
absl::StatusOr<Loader<Row>> BeginLoad(const Column<Row>& column) {
  return BeginLoad(column, LoadOptions{});
}

}  // namespace rowloom
