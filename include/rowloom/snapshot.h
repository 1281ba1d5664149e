#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "rowloom/position.h"

namespace rowloom {

namespace store {
class Access;
class Store;
struct State;
}  // namespace store

// All of a database's tables as they were at one position. A cheap, thread-safe value. Old cells
// are kept on disk for as long as it lives.
class Snapshot {
 public:
  Position position() const;

 private:
  friend class store::Access;

  Snapshot(std::shared_ptr<store::Store> store, std::shared_ptr<const store::State> state)
      : store_(std::move(store)), state_(std::move(state)) {}

  std::shared_ptr<store::Store> store_;
  std::shared_ptr<const store::State> state_;
};

struct ReadOptions {
  // Read the latest state if empty.
  std::optional<Snapshot> snapshot;
};

// Rows are scanned in key order: 0, 1, 2, ..., then the negative ids, -1 last.
struct ScanOptions {
  std::optional<Snapshot> snapshot;
  RowId first = 0;  // Both ends are included.
  RowId last = -1;
};

}  // namespace rowloom
