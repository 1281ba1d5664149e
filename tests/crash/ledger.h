// A workload that can be checked from the database alone, wherever it was cut off.
//
// Writer W's Nth commit adds an entry to one table and sets W's count to N in another, as a batch.
// The last writer instead loads N into each of a few rows.

#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "rowloom/database.h"

namespace rowloom::test {

inline constexpr int kWriters = 4;
using Counts = std::array<int64_t, kWriters>;

// So small that a short run flushes and compacts.
inline constexpr size_t kLedgerMemory = size_t{512} << 10;

// Runs the writers, each from its stored count, and calls `report` from their threads after each
// commit. A writer stops when that returns false, and otherwise repeats a commit that failed.
void RunLedger(const Database& database,
               const std::function<bool(int writer, int64_t n, const absl::Status&)>& report);

// Fails the test unless every commit is whole, with its event, and the counts are no lower than
// those that were acknowledged. Returns the counts.
Counts CheckLedger(const Database& database, const Counts& acknowledged);

}  // namespace rowloom::test
