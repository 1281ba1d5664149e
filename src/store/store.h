// An open database: its engine, and the latest state that readers see.

#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/deadline.h"
#include "base/files.h"
#include "kv/engine.h"
#include "rowloom/database.h"
#include "store/log/history.h"
#include "store/schema/schema.h"

namespace rowloom::store {

class Writer;

// The whole database after one commit. The committer makes it, so a snapshot's position is exact
// and no reader can step over an event that commits later.
struct State {
  // Null if there is no such table.
  std::shared_ptr<const Schema> FindTable(std::string_view name) const;
  absl::Status Check(Position other) const { return history->Check(other, position.sequence); }

  std::unique_ptr<const kv::Snapshot> snapshot;
  Position position;
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<const History> history;
};

// Thread-safe.
class Store {
 public:
  static absl::StatusOr<std::shared_ptr<Store>> Open(const Path& folder,
                                                     const DatabaseOptions& options);
  static absl::StatusOr<std::shared_ptr<Store>> InMemory(const DatabaseOptions& options);

  Store(Path folder, DatabaseOptions options);
  ~Store();

  const Path& folder() const { return folder_; }
  const DatabaseOptions& options() const { return options_; }
  kv::Engine& engine() const { return *engine_; }
  const kv::Space& meta() const { return *meta_; }
  const kv::Space& log() const { return *log_; }
  Writer& writer() const { return *writer_; }

  // Microseconds since 1970.
  int64_t Now() const;

  std::shared_ptr<const State> state() const;
  // For the holder of the gate.
  void Publish(std::shared_ptr<const State> state);

  // Returns when the table has an event after `sequence`, at the deadline, or on a stop request.
  void AwaitChange(const TableHome& table, uint64_t sequence, Deadline deadline,
                   std::stop_token stop) const;

 private:
  // Reads the meta space, and publishes the first state.
  absl::Status Start(std::shared_ptr<kv::Engine> engine);

  const Path folder_;
  const DatabaseOptions options_;
  std::optional<TempFolder> temporary_folder_;
  std::optional<File> owner_;  // Before the engine, so that the lock is released after it closes.
  std::shared_ptr<kv::Engine> engine_;
  const kv::Space* meta_ = nullptr;
  const kv::Space* log_ = nullptr;
  std::unique_ptr<Writer> writer_;

  mutable std::mutex mutex_;
  mutable std::condition_variable_any published_;
  std::shared_ptr<const State> state_;  // Guarded by mutex_.
};

}  // namespace rowloom::store
