// How a bulk load treats the cells that it meets, and what it did.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/time/time.h"
#include "rowloom/position.h"
#include "rowloom/progress.h"

namespace rowloom {

// Each mode acts on the load's columns alone.
enum class LoadMode {
  kUpsert,    // Changes only the fields that a record has; a null clears one. A message has all of
              // its type's.
  kReplace,   // Records replace cells, and the cells of ids that the input lacks are deleted.
  kBackfill,  // Writes only where nothing was ever written or deleted.
};

// In every mode, a cell that is written or deleted while the load runs keeps that value.
struct LoadOptions {
  LoadMode mode = LoadMode::kUpsert;
  // Also spares the cells that were written or deleted at or after this time. Once tombstones were
  // purged, kBackfill needs it.
  std::optional<absl::Time> as_of;
  // Lets kReplace delete over a fifth of the cells, or drop every value of a field.
  bool force = false;
  // Logs no changes, so followers show the old values until they rebuild.
  bool silent = false;
  ProgressCallback progress;
};

struct LoadReport {
  uint64_t added = 0;
  uint64_t changed = 0;
  uint64_t unchanged = 0;
  uint64_t deleted = 0;
  uint64_t spared = 0;      // Left alone because of kBackfill, as_of or a concurrent write.
  uint64_t duplicates = 0;  // Records that lost to a later one with the same id.
  uint64_t erased = 0;      // Records of erased rows, which were passed over.
  Position position;        // The whole load is visible here.
};

}  // namespace rowloom
