// What tables, columns and views have in common: reading rows, and for the first two, writing them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "rowloom/position.h"
#include "rowloom/record.h"
#include "rowloom/snapshot.h"

namespace google::protobuf {
class Arena;
}  // namespace google::protobuf

namespace rowloom {

namespace store {
struct Binding;
}  // namespace store

// What code that is generic over generated messages and Record needs to know of a row.
namespace row_traits {

template <typename Row>
Row New([[maybe_unused]] const RecordType& type) {
  if constexpr (std::is_same_v<Row, Record>) {
    return Record(type);
  } else {
    return Row();
  }
}

template <typename Row>
auto& MessageOf(Row& row) {
  if constexpr (std::is_same_v<std::remove_const_t<Row>, Record>) {
    return row.message();
  } else {
    return row;
  }
}

}  // namespace row_traits

// What must be true of a cell for a write to happen, and whether followers hear of it. Made by the
// functions below, and combined with `|`. A write that is refused returns Aborted.
struct WriteOptions {
  bool if_absent = false;
  std::optional<uint64_t> if_version;
  const google::protobuf::Message* if_equal = nullptr;
  std::optional<uint64_t> source_version;
  bool silent = false;

  friend WriteOptions operator|(const WriteOptions& a, const WriteOptions& b) {
    return {a.if_absent || b.if_absent, a.if_version ? a.if_version : b.if_version,
            a.if_equal != nullptr ? a.if_equal : b.if_equal,
            a.source_version ? a.source_version : b.source_version, a.silent || b.silent};
  }
};

// The cell was never written, or is deleted. Of a whole row, its first cell.
inline WriteOptions IfAbsent() { return {.if_absent = true}; }

// The cell has not changed since a read returned this version. For columns only.
inline WriteOptions IfVersion(uint64_t version) { return {.if_version = version}; }

// The cell holds this value, which must outlive the call. For columns only.
template <typename Row>
WriteOptions IfEqual(const Row& value) {
  return {.if_equal = &row_traits::MessageOf(value)};
}

// The number that an upstream system gave this change, such as its log offset, is greater than any
// that the cell has seen. The cell keeps it, even when deleted, so a late or replayed event loses.
inline WriteOptions IfNewer(uint64_t source_version) { return {.source_version = source_version}; }

// Logs no change, so followers show the old value until they rebuild or the row changes again.
inline WriteOptions Silently() { return {.silent = true}; }

struct CellVersions {
  uint64_t version = 0;                    // Grows with each change, and never repeats for a cell.
  std::optional<uint64_t> source_version;  // The greatest that IfNewer gave it.
};

// The reads that do not depend on the row type.
class RowsHandle {
 public:
  const RecordType& type() const;

  // A row's wire bytes, unparsed. NotFound if there is no such row.
  absl::StatusOr<absl::Cord> GetBytes(RowId id, const ReadOptions& options = {}) const;
  // Visits each row's wire bytes, which hold until the visitor returns. False stops the scan.
  absl::Status ScanBytes(absl::FunctionRef<bool(RowId, std::string_view)> visit,
                         const ScanOptions& options = {}) const;

  // Cuts a scan into at most `parts` of similar size, for as many threads. They share one snapshot,
  // and in order they cover the scan exactly.
  absl::StatusOr<std::vector<ScanOptions>> Split(int parts, const ScanOptions& options = {}) const;

 protected:
  // Gives the message into which ids[index] is parsed.
  using Place = absl::FunctionRef<google::protobuf::Message&(size_t index, const CellVersions&)>;

  explicit RowsHandle(std::shared_ptr<const store::Binding> binding)
      : binding_(std::move(binding)) {}

  const std::shared_ptr<const store::Binding>& binding() const { return binding_; }

  // Calls `place` for each row that exists.
  absl::Status Read(std::span<const RowId> ids, const ReadOptions& options, Place place) const;
  // NotFound if the row does not exist.
  absl::StatusOr<CellVersions> Read(RowId id, const ReadOptions& options,
                                    google::protobuf::Message& row) const;
  // Parses each row into `row`, then calls `visit`.
  absl::Status ReadEach(const ScanOptions& options, google::protobuf::Message& row,
                        absl::FunctionRef<bool(RowId)> visit) const;

 private:
  friend class store::Access;

  std::shared_ptr<const store::Binding> binding_;
};

// The writes that do not depend on the row type. Each write commits together with its change event,
// and returns a position at which it is visible. A write that changes no value logs no event.
//
// A full disk gives ResourceExhausted, and an I/O error Unavailable. Such a write may yet take
// effect, whole and with its event. Reads go on meanwhile, and writes resume once the disk works.
class WritesHandle : public RowsHandle {
 public:
  // In one commit: of a column, its cells, and of a table, every cell of the rows. Deleting what is
  // absent is no error.
  absl::StatusOr<Position> Delete(std::span<const RowId> ids,
                                  const WriteOptions& options = {}) const;
  absl::StatusOr<Position> Delete(RowId id, const WriteOptions& options = {}) const {
    return Delete(std::span(&id, 1), options);
  }

 protected:
  using RowsHandle::RowsHandle;

  // A put if `mask` is null, and otherwise a patch.
  absl::StatusOr<Position> Write(RowId id, const google::protobuf::Message& row,
                                 const std::vector<std::string>* mask,
                                 const WriteOptions& options) const;
};

// Each read sees one position, however many rows and columns it takes.
template <typename Row, typename Handle>
class Readable : public Handle {
 public:
  Row NewRow() const { return row_traits::New<Row>(this->type()); }

  // NotFound if there is no such row.
  absl::StatusOr<Row> Get(RowId id, const ReadOptions& options = {}) const {
    absl::StatusOr<Row> row = NewRow();
    if (absl::Status read = GetInto(id, *row, options); !read.ok()) row = std::move(read);
    return row;
  }

  // The same into a message of the caller's, which may be on an arena, and reuses its memory.
  absl::Status GetInto(RowId id, Row& row, const ReadOptions& options = {}) const {
    return this->Read(id, options, row_traits::MessageOf(row)).status();
  }

  // For each id its row, or nullopt.
  absl::StatusOr<std::vector<std::optional<Row>>> MultiGet(std::span<const RowId> ids,
                                                           const ReadOptions& options = {}) const {
    std::vector<std::optional<Row>> rows(ids.size());
    absl::Status read = this->Read(ids, options, [&](size_t i, const CellVersions&) -> auto& {
      return row_traits::MessageOf(rows[i].emplace(NewRow()));
    });
    if (!read.ok()) return read;
    return rows;
  }

  // For each id its row on the arena, or null. For generated types.
  absl::StatusOr<std::vector<Row*>> MultiGet(std::span<const RowId> ids,
                                             google::protobuf::Arena& arena,
                                             const ReadOptions& options = {}) const
    requires(!std::is_same_v<Row, Record>)
  {
    std::vector<Row*> rows(ids.size());
    absl::Status read = this->Read(ids, options, [&](size_t i, const CellVersions&) -> auto& {
      return *(rows[i] = Row::default_instance().New(&arena));
    });
    if (!read.ok()) return read;
    return rows;
  }

  // Calls `visit(RowId, const Row&)` for each row. The visitor returns nothing, or false to stop.
  // It may write to the table.
  template <typename Visit>
  absl::Status Scan(Visit visit, const ScanOptions& options = {}) const {
    Row row = NewRow();
    return this->ReadEach(options, row_traits::MessageOf(row), [&](RowId id) {
      if constexpr (std::is_void_v<std::invoke_result_t<Visit&, RowId, const Row&>>) {
        visit(id, std::as_const(row));
        return true;
      } else {
        return visit(id, std::as_const(row));
      }
    });
  }

 protected:
  explicit Readable(Handle handle) : Handle(std::move(handle)) {}
};

template <typename Row, typename Handle>
class Writable : public Readable<Row, Handle> {
 public:
  using RowType = Row;

  // Replaces the row's cells, but for any fields that are newer than Row. InvalidArgument if `row`
  // sets a field that they do not hold, has text that is not UTF-8, or has an id field that is
  // neither 0 nor `id`.
  absl::StatusOr<Position> Put(RowId id, const Row& row, const WriteOptions& options = {}) const {
    return this->Write(id, row_traits::MessageOf(row), nullptr, options);
  }

  // Replaces only the named top-level fields, and clears those of them that `row` does not set.
  // Creates the cell if it is absent.
  absl::StatusOr<Position> Patch(RowId id, const Row& row, const std::vector<std::string>& fields,
                                 const WriteOptions& options = {}) const {
    return this->Write(id, row_traits::MessageOf(row), &fields, options);
  }

 protected:
  using Readable<Row, Handle>::Readable;
};

}  // namespace rowloom
