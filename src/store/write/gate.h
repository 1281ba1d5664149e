#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "kv/engine.h"
#include "store/log/change_log.h"
#include "store/store.h"

namespace rowloom::store {

// What the gate guards between commits.
struct Sequencer {
  std::mutex mutex;
  const uint64_t epoch;           // Of this open. Stored with its first event.
  const uint64_t first_sequence;  // Of that epoch.
  // A failed commit may still turn up on disk, so its sequences are not given out again.
  uint64_t next_sequence = first_sequence;
};

// The exclusive right to commit. Its holder stages events and schemas, and commits them together
// with cells, once. Readers are never held up.
class Gate {
 public:
  // Waits for the current holder.
  Gate(Store& store, Sequencer& sequencer);

  // The state that the commit will follow.
  const std::shared_ptr<const State>& state() const { return state_; }

  // The position of the next staged event.
  uint64_t next_sequence() const { return sequencer_.next_sequence; }
  // The position after the events staged so far.
  Position position() const { return position_; }

  // Does nothing for an event without rows.
  void StageEvent(const Schema& table, const EventWriter& event);
  // Gives a new table its home.
  absl::StatusOr<std::shared_ptr<const Schema>> StageSchema(Schema schema);

  absl::Status CommitBatch(kv::Batch& cells);
  absl::Status CommitRuns(std::vector<kv::Ingestion> cells, const Path& scratch);

 private:
  using Entries = std::vector<std::pair<std::string, std::string>>;

  void Publish();

  Store& store_;
  Sequencer& sequencer_;
  std::lock_guard<std::mutex> lock_;
  std::shared_ptr<const State> state_;
  Position position_;
  std::shared_ptr<const Catalog> catalog_;
  std::shared_ptr<const History> history_;
  Entries meta_;
  Entries log_;
  std::vector<std::pair<TableHome*, uint64_t>> changes_;
};

}  // namespace rowloom::store
