// Ordered bytes, with snapshots, atomic batches and bulk runs: all that the store asks of a disk.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/deadline.h"
#include "base/files.h"

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace rowloom::kv {

// One ordered map. It belongs to its engine, and lives as long.
class Space {
 public:
  virtual ~Space() = default;
};

// The keys from `first` up to, but without, `limit`. An empty `limit` means no end.
struct KeyRange {
  std::string first;
  std::string limit;
};

// Walks a range in byte order. For one thread, and must not outlive its snapshot.
class Cursor {
 public:
  virtual ~Cursor() = default;

  // False past the end, and after a failure; status() tells which.
  bool valid() const { return valid_; }
  // Both hold until the cursor moves.
  std::string_view key() const { return key_; }
  std::string_view value() const { return value_; }

  virtual void Next() = 0;
  // To the first key of the range that is not less than `key`.
  virtual void Seek(std::string_view key) = 0;
  virtual absl::Status status() const = 0;

 protected:
  bool valid_ = false;
  std::string_view key_;
  std::string_view value_;
};

// Every space at one moment. Thread-safe, and keeps its engine alive.
class Snapshot {
 public:
  using Visitor = absl::FunctionRef<absl::Status(size_t index, std::string_view value)>;

  virtual ~Snapshot() = default;

  // Visits those of `keys` that exist, in the order given, until the visitor fails.
  virtual absl::Status Get(const Space& space, std::span<const std::string_view> keys,
                           Visitor visit) const = 0;
  // The cursor starts on the range's first key.
  virtual std::unique_ptr<Cursor> Scan(const Space& space, KeyRange range) const = 0;
  virtual absl::StatusOr<std::optional<std::string>> LastKey(const Space& space,
                                                             KeyRange range) const = 0;
};

enum class Sync { kYes, kNo };

// Writes that take effect together or not at all. Of two writes to a key, the later wins.
class Batch {
 public:
  virtual ~Batch() = default;

  virtual void Put(const Space& space, std::string_view key, std::string_view value) = 0;
  virtual void Delete(const Space& space, std::string_view key) = 0;
  // Costly for every later read of the range, so not for single rows. The range has a limit.
  virtual void DeleteRange(const Space& space, const KeyRange& range) = 0;

  // Leaves the batch empty, for another use.
  virtual absl::Status Commit(Sync sync) = 0;
};

// Sorted entries, prepared aside for Engine::Ingest. For one thread.
class Run {
 public:
  virtual ~Run() = default;

  // InvalidArgument unless the key is greater than the last.
  virtual absl::Status Add(std::string_view key, std::string_view value) = 0;
  // As Add, for a key that must go.
  virtual absl::Status Remove(std::string_view key) = 0;
  // Ends the run, and does the slow work that Ingest would otherwise do.
  virtual absl::Status Finish() = 0;
};

struct Ingestion {
  const Space* space;
  Run* run;  // Finished.
};

struct Usage {
  uint64_t disk_bytes = 0;
  uint64_t buffer_bytes = 0;  // Write buffers and the block cache.
  uint64_t index_bytes = 0;   // Indexes and filters of open files, which stay in memory.
};

// Thread-safe. Batches and runs must not outlive it.
class Engine {
 public:
  virtual ~Engine() = default;

  // True once a write has failed on the disk. Every write then fails, and only earlier snapshots
  // may be read, until Restart succeeds.
  virtual bool stopped() const = 0;
  // Recovers as from a crash, so the write that failed may turn out to be there. Earlier snapshots
  // stay as they were. No write may run meanwhile.
  virtual absl::Status Restart() = 0;

  // Creates the space if needed.
  virtual absl::StatusOr<const Space*> OpenSpace(std::string_view name) = 0;

  virtual std::unique_ptr<const Snapshot> NewSnapshot() = 0;
  virtual std::unique_ptr<Batch> NewBatch() = 0;
  // The run may keep files in `scratch`, a folder on the engine's disk that the caller removes.
  virtual std::unique_ptr<Run> NewRun(const Path& scratch) = 0;

  // Writes all the runs or none, durably, and never before an earlier batch is durable. They
  // overwrite what is there, and a later run overwrites an earlier one.
  virtual absl::Status Ingest(std::span<const Ingestion> runs) = 0;

  // An estimate that grows with the range's content. The range has a limit.
  virtual uint64_t Weigh(const Space& space, const KeyRange& range) = 0;
  virtual Usage usage() = 0;
  // Housekeeping that changes no content. Worth calling every few seconds.
  virtual void Tidy() {}
  // Replaces RocksOptions::cache_bytes.
  virtual void ResizeCache(size_t /*bytes*/) {}

  // Removes from the disk every overwritten or deleted value in the ranges. DeadlineExceeded if
  // snapshots that can see one, or cursors that hold its file, last too long.
  virtual absl::Status Scrub(const Space& space, std::span<const KeyRange> ranges,
                             Deadline deadline) = 0;
  // Makes a new folder that opens as this engine was at one moment, sharing files where it can.
  virtual absl::Status Checkpoint(const Path& folder) = 0;
  // Reads every stored byte. DataLoss if one is damaged.
  virtual absl::Status Verify() = 0;
};

std::shared_ptr<Engine> NewMemoryEngine();

struct RocksOptions {
  bool create_if_missing = true;
  size_t cache_bytes = size_t{32} << 20;
  size_t write_buffer_bytes = size_t{128} << 20;
  rocksdb::Env* env = nullptr;  // The system's if null. Must outlive the engine.
};

// The caller keeps other processes out of the folder. On a full disk the engine opens as stopped.
absl::StatusOr<std::shared_ptr<Engine>> OpenRocksEngine(const Path& folder,
                                                        const RocksOptions& options);

}  // namespace rowloom::kv
