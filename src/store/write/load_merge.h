#pragma once

#include <cstdint>
#include <deque>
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
#include "store/schema/schema.h"

namespace rowloom::store {

// Walks a load's sorted records beside the cells that its columns had, and writes those that change
// to a run. In a column that expires, unchanged cells are written too, for their new write time.
class LoadMerge {
 public:
  // A cell in the run. Packed, because there is one for each of a load's changes.
  struct [[gnu::packed]] Written {
    RowId id;
    uint16_t column;  // An index into the load's columns.
    Outcome outcome;
  };

  // `old_cells` is nullopt for a new table. The columns share no field, and a row exists while it
  // has the first. They must outlive the merge.
  LoadMerge(std::optional<CellCursor> old_cells, std::span<const ColumnSchema> columns,
            const LoadOptions& options, Stamp stamp, kv::Run& run);

  // Ids ascend in key order.
  absl::Status Add(RowId id, std::string_view payload, std::span<const int> cleared);
  // FailedPrecondition if a replacement looks like a cut-off file.
  absl::Status Finish(const RecordType& type);

  // In key order.
  const std::deque<Written>& written() const { return written_; }
  // Of the records that put no cell in the run.
  uint64_t unchanged() const { return unchanged_; }
  uint64_t refused() const { return refused_; }

 private:
  struct Target {
    const ColumnSchema* column;
    uint16_t index;
    std::optional<StoredCell> old;  // Of the current row.
    std::string old_payload;

    bool was_live() const { return old.has_value() && !old->tombstone; }
  };

  // Reads the row if the cursor is on it, and sets each target's old cell.
  absl::Status ReadOld(RowId id);
  // For kReplace: deletes the cells of the rows before `limit`, or of all the rest.
  absl::Status DeleteUpTo(std::optional<RowId> limit);
  // The target's part of a record, or nullopt if the record leaves its cell alone.
  std::optional<std::string_view> PartFor(const Target& target, std::string_view payload,
                                          std::span<const int> cleared);
  absl::Status Commit(RowId id, const Target& target, const Mutation& mutation);
  absl::Status CheckReplacement(const RecordType& type) const;

  std::optional<CellCursor> cells_;
  std::vector<Target> targets_;  // In key order.
  const std::string subject_;    // For messages.
  const LoadMode mode_;
  const bool checks_replacement_;
  const Guard guard_;
  const Stamp stamp_;
  kv::Run& run_;

  std::string part_;
  std::string key_;
  std::string value_;
  bool row_was_refused_ = false;

  std::deque<Written> written_;
  uint64_t unchanged_ = 0;
  uint64_t refused_ = 0;

  // For CheckReplacement.
  uint64_t old_rows_ = 0;
  uint64_t deleted_rows_ = 0;
  std::set<int> old_fields_;
  std::set<int> given_fields_;
  std::set<int> cleared_fields_;
};

}  // namespace rowloom::store
