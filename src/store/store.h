// An open database: its engine, and the latest state that readers see.

#pragma once

#include <atomic>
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
#include "store/budget.h"
#include "store/cell/row_cache.h"
#include "store/state.h"

namespace rowloom::store {

class Upkeep;
class Writer;

// The part of Activity that the store counts itself.
struct Counters {
  std::atomic<uint64_t> commits = 0;
  std::atomic<uint64_t> syncs = 0;
  std::atomic<uint64_t> failed_commits = 0;
  std::atomic<uint64_t> refused_writes = 0;
  std::atomic<uint64_t> expired_cells = 0;
};

// Thread-safe.
class Store {
 public:
  // Tests pass an `env` whose disk fails.
  static absl::StatusOr<std::shared_ptr<Store>> Open(const Path& folder,
                                                     const DatabaseOptions& options,
                                                     rocksdb::Env* env = nullptr);
  static absl::StatusOr<std::shared_ptr<Store>> InMemory(const DatabaseOptions& options);

  Store(Path folder, DatabaseOptions options);
  ~Store();

  const Path& folder() const { return folder_; }
  const DatabaseOptions& options() const { return options_; }
  kv::Engine& engine() const { return *engine_; }
  const kv::Space& meta() const { return *meta_; }
  const kv::Space& log() const { return *log_; }
  Writer& writer() const { return *writer_; }
  Upkeep& upkeep() const { return *upkeep_; }
  RowCache& cache() { return cache_; }
  Counters& counters() { return counters_; }
  Budget budget() const { return Budget(options_.memory_bytes); }

  // A new folder on the database's disk, which the next open removes if a crash leaves it.
  absl::StatusOr<TempFolder> NewScratchFolder() const;
  // Such a folder that opens as the database was at one moment, without its followers' files.
  absl::StatusOr<TempFolder> Freeze() const;

  // Microseconds since 1970.
  int64_t Now() const;

  std::shared_ptr<const State> state() const;
  // For the holder of the gate.
  void Publish(std::shared_ptr<const State> state);
  // For the holder of the gate. If a write has failed on the disk, restarts the engine and
  // publishes what it then holds.
  absl::Status Recover();

  // Returns when the table has an event after `sequence`, at the deadline, or on a stop request.
  void AwaitChange(const TableHome& table, uint64_t sequence, Deadline deadline,
                   std::stop_token stop) const;

 private:
  // Reads the meta space, and publishes the first state.
  absl::Status Start(std::shared_ptr<kv::Engine> engine);
  // What the engine holds, as the state after `previous`, if any. Null for a new database.
  absl::StatusOr<std::shared_ptr<const State>> ReadState(const State* previous);

  const Path folder_;
  const DatabaseOptions options_;
  std::optional<TempFolder> temporary_folder_;
  std::optional<File> owner_;  // Before the engine, so that the lock is released after it closes.
  std::shared_ptr<kv::Engine> engine_;
  const kv::Space* meta_ = nullptr;
  const kv::Space* log_ = nullptr;
  RowCache cache_;
  Counters counters_;
  std::unique_ptr<Writer> writer_;
  bool state_is_stale_ = false;  // Guarded by the gate.

  mutable std::mutex mutex_;
  mutable std::condition_variable_any published_;
  std::shared_ptr<const State> state_;  // Guarded by mutex_.

  std::unique_ptr<Upkeep> upkeep_;  // Last, so that its thread stops before the rest goes.
};

}  // namespace rowloom::store
