// Reading and writing whole rows.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/changes.h"
#include "rowloom/column.h"
#include "rowloom/rows.h"

namespace rowloom {

class Database;

// The part of Table that does not depend on the row type.
class TableHandle : public WritesHandle {
 public:
  const std::string& name() const;
  // In the order of their creation.
  std::vector<std::string> ColumnNames() const;
  Database database() const;

  // Reads the changes after a position; by default, all that the log still holds.
  ChangeReader Changes(std::optional<Position> after = std::nullopt) const;
  // The same, with a filter, coalescing or a durable position. NotFound for an unknown column.
  absl::StatusOr<ChangeReader> OpenChanges(const ChangeOptions& options) const;

  // By name.
  absl::StatusOr<std::vector<ConsumerInfo>> Consumers() const;
  // Forgets its position, and stops keeping changes for it. NotFound if there is none.
  absl::Status DropConsumer(std::string_view consumer) const;

 protected:
  absl::StatusOr<ColumnHandle> FindColumn(std::string_view name) const;

 private:
  friend class store::Access;

  using WritesHandle::WritesHandle;
};

// A cheap, thread-safe handle. rowloom/rows.h has Get, MultiGet, Scan, Put, Patch and Delete.
//
// Rows are read and written through the default columns: those that the table had when it was
// opened, in the order of their creation, less any that repeats a field of an earlier one. A row
// exists while it has the first.
template <typename Row>
class Table : public Writable<Row, TableHandle> {
 public:
  // NotFound if the table has no such column.
  absl::StatusOr<Column<Row>> column(std::string_view name) const {
    absl::StatusOr<ColumnHandle> column = this->FindColumn(name);
    if (!column.ok()) return column.status();
    return Column<Row>(*std::move(column));
  }

 private:
  friend class Database;

  explicit Table(TableHandle table) : Writable<Row, TableHandle>(std::move(table)) {}
};

using DynamicTable = Table<Record>;

}  // namespace rowloom
