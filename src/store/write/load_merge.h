#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "kv/engine.h"
#include "rowloom/load.h"
#include "rowloom/record.h"
#include "store/cell/cell_cursor.h"
#include "store/cell/commit.h"

namespace rowloom::store {

// Walks a load's sorted records beside the cells that its column had, and writes those that change
// to a run.
class LoadMerge {
 public:
  // `old_cells` is nullopt for a new table. In a column that `expires`, unchanged cells are written
  // too, for their new write time.
  LoadMerge(std::optional<CellCursor> old_cells, std::string_view column,
            const LoadOptions& options, Stamp stamp, bool expires, kv::Run& run);

  // Ids ascend in key order.
  absl::Status Add(RowId id, std::string_view payload, std::span<const int> cleared);
  // FailedPrecondition if a replacement looks like a cut-off file.
  absl::Status Finish(const RecordType& type);

  // The rows in the run, in key order, and what happens to each.
  const std::vector<RowId>& ids() const { return ids_; }
  const std::vector<Outcome>& outcomes() const { return outcomes_; }
  // Of the records that are not in the run.
  uint64_t unchanged() const { return unchanged_; }
  uint64_t refused() const { return refused_; }

 private:
  // Reads the row if the cursor is on it, and sets old_.
  absl::Status ReadOld(RowId id);
  // For kReplace: deletes the cells of the rows before `limit`, or of all the rest.
  absl::Status DeleteUpTo(std::optional<RowId> limit);
  absl::Status Commit(RowId id, const Mutation& mutation);
  absl::Status CheckReplacement(const RecordType& type) const;

  std::optional<CellCursor> cells_;
  const std::string_view column_;
  const LoadMode mode_;
  const bool checks_replacement_;
  const Guard guard_;
  const Stamp stamp_;
  const bool expires_;
  kv::Run& run_;

  std::optional<StoredCell> old_;
  std::string old_payload_;
  std::string key_;
  std::string value_;

  std::vector<RowId> ids_;
  std::vector<Outcome> outcomes_;
  uint64_t unchanged_ = 0;
  uint64_t refused_ = 0;

  // For CheckReplacement.
  uint64_t old_live_cells_ = 0;
  std::set<int> old_fields_;
  std::set<int> given_fields_;
  std::set<int> cleared_fields_;
};

}  // namespace rowloom::store
