#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/maintenance.h"
#include "store/store.h"

namespace rowloom::store {

// Decides when a store's sweeps run. Thread-safe.
class Upkeep {
 public:
  // Starts a thread, if the store's options ask for one.
  explicit Upkeep(Store& store);

  // Every sweep of every table, on this thread.
  absl::StatusOr<MaintenanceReport> RunAll();

  // Why the thread's last round failed, if it did.
  absl::Status status() const;

 private:
  using Instant = std::chrono::steady_clock::time_point;

  // When a table's sweeps are next worth their scans.
  struct Plan {
    std::vector<ColumnSchema> columns;  // For which `expiry_due` holds.
    int64_t expiry_due = 0;             // By the store's clock.
    Instant next_scan;
    Instant next_trim;
    absl::Status scanned;
    absl::Status trimmed;
  };

  void Run(std::stop_token stop);
  void RunDue(const Schema& table, Plan& plan, std::stop_token stop);
  void FitCacheToBudget();

  Store& store_;
  mutable std::mutex mutex_;
  absl::Status status_;  // Guarded by mutex_.
  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace rowloom::store
