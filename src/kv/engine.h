// Ordered bytes, with snapshots, atomic batches and bulk runs: all that the store asks of a disk.

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/files.h"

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
  virtual absl::Status Commit(Sync sync) = 0;
};

// Sorted entries, prepared aside for Engine::Ingest. For one thread.
class Run {
 public:
  virtual ~Run() = default;

  // InvalidArgument unless the key is greater than the last.
  virtual absl::Status Add(std::string_view key, std::string_view value) = 0;
  // Ends the run, and does the slow work that Ingest would otherwise do.
  virtual absl::Status Finish() = 0;
};

struct Ingestion {
  const Space* space;
  Run* run;  // Finished.
};

// Thread-safe. Batches and runs must not outlive it.
class Engine {
 public:
  virtual ~Engine() = default;

  // Creates the space if needed.
  virtual absl::StatusOr<const Space*> OpenSpace(std::string_view name) = 0;

  virtual std::unique_ptr<const Snapshot> NewSnapshot() = 0;
  virtual std::unique_ptr<Batch> NewBatch() = 0;
  // The run may keep files in `scratch`, a folder on the engine's disk that the caller removes.
  virtual std::unique_ptr<Run> NewRun(const Path& scratch) = 0;

  // Writes all the runs or none, durably, and never before an earlier batch is durable. They
  // overwrite what is there, and a later run overwrites an earlier one.
  virtual absl::Status Ingest(std::span<const Ingestion> runs) = 0;
};

std::shared_ptr<Engine> NewMemoryEngine();

struct RocksOptions {
  bool create_if_missing = true;
  size_t cache_bytes = size_t{256} << 20;
};

absl::StatusOr<std::shared_ptr<Engine>> OpenRocksEngine(const Path& folder,
                                                        const RocksOptions& options);

}  // namespace rowloom::kv
