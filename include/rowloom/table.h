// Reading and writing whole rows.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "rowloom/changes.h"
#include "rowloom/column.h"
#include "rowloom/position.h"
#include "rowloom/record.h"
#include "rowloom/snapshot.h"

namespace rowloom {

class Database;

// The part of Table that does not depend on the row type.
class TableHandle {
 public:
  const std::string& name() const;
  const RecordType& type() const;
  // In the order of their creation.
  std::vector<std::string> ColumnNames() const;
  Database database() const;

  // Deletes every cell of these rows in one commit. Deleting an absent row is no error.
  absl::StatusOr<Position> Delete(std::span<const RowId> ids) const;
  absl::StatusOr<Position> Delete(RowId id) const { return Delete(std::span(&id, 1)); }

  // Reads the changes after a position; by default, all of them.
  ChangeReader Changes(Position after = {}) const;

 protected:
  absl::StatusOr<ColumnHandle> FindColumn(std::string_view name) const;
  absl::StatusOr<Position> Write(RowId id, const google::protobuf::Message& row) const;
  absl::Status Read(RowId id, const ReadOptions& options, google::protobuf::Message& row) const;
  // Parses each row into `row`, then calls `visit`.
  absl::Status ReadEach(const ScanOptions& options, google::protobuf::Message& row,
                        absl::FunctionRef<bool(RowId)> visit) const;

 private:
  friend class store::Access;

  explicit TableHandle(std::shared_ptr<const store::Binding> binding)
      : binding_(std::move(binding)) {}

  std::shared_ptr<const store::Binding> binding_;
};

namespace row_traits {

// Calls a scan's visitor, which returns nothing, or false to stop.
template <typename Visit, typename Row>
bool Continue(Visit& visit, RowId id, const Row& row) {
  if constexpr (std::is_void_v<std::invoke_result_t<Visit&, RowId, const Row&>>) {
    visit(id, row);
    return true;
  } else {
    return visit(id, row);
  }
}

}  // namespace row_traits

// A cheap, thread-safe handle.
//
// Rows are read and written through the default columns: those that the table had when it was
// opened, in the order of their creation, less any that repeats a field of an earlier one. A row
// exists while it has the first.
template <typename Row>
class Table : public TableHandle {
 public:
  // NotFound if the table has no such column.
  absl::StatusOr<Column<Row>> column(std::string_view name) const {
    absl::StatusOr<ColumnHandle> column = FindColumn(name);
    if (!column.ok()) return column.status();
    return Column<Row>(*std::move(column));
  }

  Row NewRow() const { return row_traits::New<Row>(type()); }

  // Replaces the row's cell in every default column, in one commit.
  absl::StatusOr<Position> Put(RowId id, const Row& row) const {
    return Write(id, row_traits::MessageOf(row));
  }

  // NotFound if the row does not exist.
  absl::StatusOr<Row> Get(RowId id, const ReadOptions& options = {}) const {
    Row row = NewRow();
    if (absl::Status read = Read(id, options, row_traits::MessageOf(row)); !read.ok()) return read;
    return row;
  }

  // Calls `visit(RowId, const Row&)` for each row, all as of one position. The visitor returns
  // nothing, or false to stop. It may write to the table.
  template <typename Visit>
  absl::Status Scan(Visit visit, const ScanOptions& options = {}) const {
    Row row = NewRow();
    return ReadEach(options, row_traits::MessageOf(row),
                    [&](RowId id) { return row_traits::Continue(visit, id, row); });
  }

 private:
  friend class Database;

  explicit Table(TableHandle table) : TableHandle(std::move(table)) {}
};

using DynamicTable = Table<Record>;

}  // namespace rowloom
