#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/rows.h"

namespace rowloom {

// Writes to any rows, columns and tables of one database, which commit at one position or not at
// all. Each sees those before it. A target is a Table or a Column, and each call means what the
// target's own does. Values are copied. For one thread at a time.
class WriteBatch {
 public:
  WriteBatch();
  WriteBatch(WriteBatch&&) noexcept;
  WriteBatch& operator=(WriteBatch&&) noexcept;
  ~WriteBatch();

  template <typename Target>
  void Put(const Target& target, RowId id, const typename Target::RowType& row,
           const WriteOptions& options = {}) {
    Add(target, id, &row_traits::MessageOf(row), nullptr, options);
  }

  template <typename Target>
  void Patch(const Target& target, RowId id, const typename Target::RowType& row,
             const std::vector<std::string>& fields, const WriteOptions& options = {}) {
    Add(target, id, &row_traits::MessageOf(row), &fields, options);
  }

  void Delete(const WritesHandle& target, RowId id, const WriteOptions& options = {}) {
    Add(target, id, nullptr, nullptr, options);
  }

  // Fails with the first error of the calls above, or with Aborted, naming the cell, if a condition
  // is refused. Leaves the batch empty either way. An empty batch returns Position{}.
  absl::StatusOr<Position> Commit();

 private:
  struct Impl;

  void Add(const WritesHandle& target, RowId id, const google::protobuf::Message* row,
           const std::vector<std::string>* mask, const WriteOptions& options);

  std::unique_ptr<Impl> impl_;  // Null while the batch is empty.
};

}  // namespace rowloom
