// Reading and writing single cells.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "rowloom/position.h"
#include "rowloom/record.h"
#include "rowloom/snapshot.h"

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

// What must be true of a cell for a write to happen. A write that is refused returns Aborted.
struct WriteCondition {
  enum class Kind { kAlways, kAbsent, kVersion, kEqual };

  Kind kind = Kind::kAlways;
  uint64_t version = 0;
  const google::protobuf::Message* value = nullptr;
};

// The cell was never written, or is deleted.
inline WriteCondition IfAbsent() { return {.kind = WriteCondition::Kind::kAbsent}; }

// The cell has not changed since a Get returned this version.
inline WriteCondition IfVersion(uint64_t version) {
  return {.kind = WriteCondition::Kind::kVersion, .version = version};
}

// The cell holds this value, which must outlive the write.
template <typename Row>
WriteCondition IfEqual(const Row& value) {
  return {.kind = WriteCondition::Kind::kEqual, .value = &row_traits::MessageOf(value)};
}

template <typename Row>
struct Cell {
  Row value;             // The column's fields, and the id field.
  uint64_t version = 0;  // Grows with each change, and never repeats for a cell.
};

// The part of Column that does not depend on the row type.
class ColumnHandle {
 public:
  const std::string& name() const;

  absl::StatusOr<Position> Delete(RowId id, const WriteCondition& condition = {}) const;

 protected:
  const RecordType& type() const;
  absl::StatusOr<Position> Write(RowId id, const google::protobuf::Message& value,
                                 const WriteCondition& condition) const;
  // Returns the cell's version.
  absl::StatusOr<uint64_t> Read(RowId id, const ReadOptions& options,
                                google::protobuf::Message& value) const;

 private:
  friend class TableHandle;
  friend class store::Access;

  explicit ColumnHandle(std::shared_ptr<const store::Binding> binding)
      : binding_(std::move(binding)) {}

  std::shared_ptr<const store::Binding> binding_;
};

// A cheap, thread-safe handle. Each write commits together with its change event, and returns a
// position at which it is visible. A write that changes no value logs no event.
template <typename Row>
class Column : public ColumnHandle {
 public:
  // Replaces the cell. InvalidArgument if `value` sets a field that the column does not hold, has
  // text that is not UTF-8, or has an id field that is neither 0 nor `id`.
  absl::StatusOr<Position> Put(RowId id, const Row& value,
                               const WriteCondition& condition = {}) const {
    return Write(id, row_traits::MessageOf(value), condition);
  }

  // NotFound if the cell was never written, or is deleted.
  absl::StatusOr<Cell<Row>> Get(RowId id, const ReadOptions& options = {}) const {
    Cell<Row> cell{.value = row_traits::New<Row>(type())};
    const absl::StatusOr<uint64_t> version = Read(id, options, row_traits::MessageOf(cell.value));
    if (!version.ok()) return version.status();
    cell.version = *version;
    return cell;
  }

  // Reads the cell, or takes an empty one if it is absent, calls `edit(Row&)`, and writes the
  // result unless another writer came first, in which case it starts over. So `edit` may run more
  // than once. It returns nothing, or an absl::Status that calls the update off.
  template <typename Edit>
  absl::StatusOr<Position> Update(RowId id, Edit edit) const {
    while (true) {
      Row value = row_traits::New<Row>(type());
      const absl::StatusOr<uint64_t> version = Read(id, {}, row_traits::MessageOf(value));
      if (!version.ok() && !absl::IsNotFound(version.status())) return version.status();
      if constexpr (std::is_void_v<std::invoke_result_t<Edit&, Row&>>) {
        edit(value);
      } else if (absl::Status edited = edit(value); !edited.ok()) {
        return edited;
      }
      absl::StatusOr<Position> at = Put(id, value, version.ok() ? IfVersion(*version) : IfAbsent());
      if (!absl::IsAborted(at.status())) return at;
    }
  }

 private:
  template <typename>
  friend class Table;

  explicit Column(ColumnHandle column) : ColumnHandle(std::move(column)) {}
};

}  // namespace rowloom
