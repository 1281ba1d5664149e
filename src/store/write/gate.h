#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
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
  const std::unique_ptr<kv::Batch> batch;  // Empty between commits.
};

// The exclusive right to commit. Its holder stages events and schemas, and commits them together
// with cells, once. Readers are never held up.
class Gate {
 public:
  // Waits for the current holder.
  Gate(Store& store, Sequencer& sequencer);

  // Why no commit can succeed, if the disk has failed and still does.
  const absl::Status& status() const { return status_; }
  // The state that the commit will follow.
  const State& state() const { return *state_; }

  // The sequence that Advance will take.
  uint64_t next_sequence() const { return sequencer_.next_sequence; }
  // The position after the events staged so far.
  Position position() const { return position_; }

  // Moves to the next position. At least one event must be staged there, and one a table at most.
  void Advance();
  void StageEvent(const Schema& table, const EventWriter& event);
  // Gives a new table its home.
  absl::StatusOr<std::shared_ptr<const Schema>> StageSchema(Schema schema);
  // Removes a table's events up to a sequence, and notes that in its schema. For CommitBatch.
  void StageLogFloor(Schema& table, uint64_t floor);
  // An entry of the meta space, or nullopt to delete it.
  void StageMeta(std::string key, std::optional<std::string> value);

  absl::Status Commit();
  // `fill` adds more to the batch. `committed` runs once that is stored, and before it shows.
  absl::Status CommitBatch(absl::FunctionRef<void(kv::Batch&)> fill,
                           absl::FunctionRef<void(uint64_t tick)> committed);
  // Commits runs of one table's cells, of which later ones overwrite earlier ones.
  absl::Status CommitRuns(const Schema& table, std::initializer_list<kv::Run*> cells,
                          const Path& scratch);

 private:
  using Entry = std::pair<std::string, std::optional<std::string>>;
  using Entries = absl::InlinedVector<Entry, 1>;

  absl::Status Count(absl::Status outcome, kv::Sync sync);
  void Publish();

  Store& store_;
  Sequencer& sequencer_;
  std::lock_guard<std::mutex> lock_;
  const absl::Status status_;
  const std::shared_ptr<const State> state_;
  Position position_;
  std::shared_ptr<const Catalog> catalog_;
  std::shared_ptr<const History> history_;
  Entries meta_;
  Entries log_;
  std::optional<kv::KeyRange> trimmed_;
  absl::InlinedVector<std::pair<TableHome*, uint64_t>, 1> changes_;
  bool must_sync_ = false;
};

}  // namespace rowloom::store
