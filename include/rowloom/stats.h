// What a database holds, and what it has been doing.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/changes.h"
#include "rowloom/database.h"

namespace rowloom {

struct ColumnCounts {
  std::string name;
  uint64_t cells = 0;
  uint64_t tombstones = 0;
  uint64_t payload_bytes = 0;
};

struct TableCounts {
  uint64_t rows = 0;  // The cells of the first column.
  std::vector<ColumnCounts> columns;
  uint64_t log_commits = 0;
  uint64_t log_bytes = 0;  // As Retention counts them.
};

struct TableStats {
  std::string name;
  uint64_t stored_bytes = 0;  // An estimate.
  uint64_t last_change = 0;   // A sequence.
  uint64_t log_floor = 0;     // The log holds every change after this sequence.
  uint64_t erased_rows = 0;
  std::vector<ConsumerInfo> consumers;
  std::optional<TableCounts> counts;
};

// Since the database was opened.
struct Activity {
  uint64_t commits = 0;
  uint64_t syncs = 0;
  uint64_t failed_commits = 0;
  uint64_t refused_writes = 0;  // By their conditions.
  uint64_t expired_cells = 0;
  uint64_t row_cache_hits = 0;
  uint64_t row_cache_misses = 0;
};

struct DatabaseStats {
  Position position;
  uint64_t disk_bytes = 0;    // Of the store, without its write-ahead log.
  uint64_t memory_bytes = 0;  // Caches, write buffers and file indexes.
  uint64_t memory_budget = 0;
  Activity activity;
  absl::Status maintenance;  // Why its last run failed, if it did. It is being retried.
  std::vector<TableStats> tables;
};

enum class StatsDepth {
  kQuick,   // For a monitor to call every few seconds.
  kCounts,  // Also scans each table and its log, to fill TableStats::counts.
  kVerify,  // Also checks every checksum, and parses every cell. DataLoss on any damage.
};

absl::StatusOr<DatabaseStats> ReadStats(const Database& database,
                                        StatsDepth depth = StatsDepth::kQuick);

// In Prometheus's text format, version 0.0.4.
std::string ToPrometheus(const DatabaseStats& stats);

}  // namespace rowloom
