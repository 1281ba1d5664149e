#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "store/write/cell_write.h"
#include "store/write/gate.h"
#include "store/write/watch.h"

namespace rowloom::store {

// Decides the writes of several requests, each of which sees those before it, and commits them as
// one batch.
class GroupCommit {
 public:
  GroupCommit(Store& store, Gate& gate, const Watches& watches);

  // Stages all of a request, at a position of its own if it changes anything, or nothing of it.
  // Returns the number of cells that no guard refused.
  absl::StatusOr<size_t> Stage(std::span<const CellWrite> writes);
  absl::Status Commit();

 private:
  using CellName = std::tuple<uint32_t, RowId, int>;

  struct StagedCell {
    CellName name() const { return {table->home->number, id, column}; }

    const Schema* table;
    RowId id;
    int column;
    bool silent;
    Outcome outcome = Outcome::kUnchanged;
    std::string value;
  };

  absl::StatusOr<const Schema*> CurrentSchema(const Schema& table);
  absl::Status StageWrite(const CellWrite& write);
  absl::Status StageCell(const Schema& table, const CellWrite& write, int column);
  // The last value staged for a cell, or null.
  const std::string* FindStaged(const CellName& name);
  void StageEvents(std::span<const StagedCell> cells);

  Store& store_;
  Gate& gate_;
  const Watches& watches_;
  const int64_t now_;
  const Schema* last_table_ = nullptr;
  absl::InlinedVector<StagedCell, 4> cells_;
  // Indexes into cells_, of its first `indexed_` elements. A small group needs none.
  absl::flat_hash_map<CellName, size_t> latest_;
  size_t indexed_ = 0;
};

}  // namespace rowloom::store
