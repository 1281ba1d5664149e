// Removing cells and events that have had their time. Each function scans a snapshot, and commits
// in small steps beside other writers. A stop request ends it with Cancelled.

#pragma once

#include <cstdint>
#include <stop_token>

#include "absl/status/statusor.h"
#include "store/store.h"

namespace rowloom::store {

struct Expiry {
  uint64_t cells = 0;
  int64_t next_due = INT64_MAX;  // No cell of the table expires before this time.
};

absl::StatusOr<Expiry> ExpireCells(Store& store, const Schema& table, std::stop_token stop);

// Removes the cells of the columns that are being dropped, and marks those as dropped.
absl::Status FinishDrops(Store& store, const Schema& table, std::stop_token stop);

// Returns their number.
absl::StatusOr<uint64_t> RemoveTombstones(Store& store, const Schema& table, int64_t before);

// Applies the table's retention. Returns the number of events that it removed.
absl::StatusOr<uint64_t> TrimLog(Store& store, const Schema& table, std::stop_token stop);

}  // namespace rowloom::store
