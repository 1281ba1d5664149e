#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "kv/engine.h"
#include "rowloom/position.h"
#include "store/log/history.h"
#include "store/schema/schema.h"

namespace rowloom::store {

class RowCache;

// The whole database after one commit. The committer makes it, so a snapshot's position is exact
// and no reader can step over an event that commits later.
struct State {
  // Null if there is no such table.
  std::shared_ptr<const Schema> FindTable(std::string_view name) const {
    const auto found = catalog->find(name);
    return found == catalog->end() ? nullptr : found->second;
  }
  absl::Status Check(Position other) const { return history->Check(other, position.sequence); }

  std::unique_ptr<const kv::Snapshot> snapshot;
  Position position;
  // Counts the states of this open. Unlike the position, it also moves when nothing is logged.
  uint64_t tick = 0;
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<const History> history;
  RowCache* cache = nullptr;  // The store's.
};

}  // namespace rowloom::store
