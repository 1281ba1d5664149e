// Removing things from a database for good. Each call works beside readers and writers.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/database.h"

namespace rowloom {

struct MaintenanceReport {
  uint64_t expired_cells = 0;
  uint64_t trimmed_commits = 0;  // Taken off the change logs.
};

// Does now what an open database does by itself from time to time: deletes expired cells, trims
// the change logs to their retention, and finishes dropping columns.
absl::StatusOr<MaintenanceReport> Maintain(const Database& database);

// Deletes a column's cells, which followers see as changes, and retires its name for good. A
// program that still declares it opens the table, and cannot write to it. FailedPrecondition for
// the table's first column, or one that a saved view names or filters by.
absl::Status DropColumn(const TableHandle& table, std::string_view column);

// Forgets the deletes that happened before a time, and returns their number. Nothing then keeps
// older data from bringing those rows back, so a backfill must state an `as_of` that is no earlier,
// and IfNewer starts afresh on those cells.
absl::StatusOr<uint64_t> PurgeTombstones(const TableHandle& table, absl::Time before);

// Deletes rows, removes all their values, old ones too, from the store's files, and refuses their
// ids from then on: writes fail, and loads pass over them. The ids themselves are kept for that.
//
// DeadlineExceeded if an older snapshot outlasts the timeout. The rows are then deleted and refused
// already; call again to remove their bytes.
absl::Status EraseRows(const TableHandle& table, std::span<const RowId> ids,
                       absl::Duration timeout = absl::Minutes(1));
// Lets erased ids be written again.
absl::Status ReadmitRows(const TableHandle& table, std::span<const RowId> ids);

}  // namespace rowloom
