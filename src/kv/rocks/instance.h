// One open RocksDB. An engine opens another after each failed write; see fence.h.

#pragma once

#include <rocksdb/db.h>

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "kv/engine.h"
#include "kv/rocks/fence.h"

namespace rowloom::kv {

absl::Status ToStatus(const rocksdb::Status& status);

// A column family.
struct RocksSpace : Space {
  std::string name;
  size_t index = 0;  // The same in each of an engine's instances.
};

// Thread-safe.
class Instance {
 public:
  static constexpr size_t kMostSpaces = 4096;

  enum class Mode { kWritable, kReadOnly };

  Instance(rocksdb::Options options, std::weak_ptr<HeldFiles> held);
  ~Instance();

  // `names` are all the folder's column families, by their spaces' indexes.
  absl::Status Open(const Path& folder, std::span<const std::string> names, Mode mode);
  absl::Status Create(const RocksSpace& space);
  // Stops its background work, and keeps the files that it may read for as long as it lives.
  void Retire(std::shared_ptr<HeldFiles> held);

  rocksdb::DB& db() const { return *db_; }
  Fence& fence() const { return *fence_; }
  // Null for a space that was created after this instance failed.
  rocksdb::ColumnFamilyHandle* family(const Space& space) const {
    return families_[static_cast<const RocksSpace&>(space).index].load(std::memory_order_acquire);
  }

  // Runs something that writes, unless the fence is closed, and closes it if that fails.
  template <typename Write>
  absl::Status Change(Write write) const {
    if (!fence_->closed()) fence_->Close(write());
    return fence_->closed() ? ToStatus(fence_->cause()) : absl::OkStatus();
  }

  // Moves every write into sorted files, after which RocksDB removes the write-ahead log.
  absl::Status Flush() const;
  // RocksDB never merges files whose keys do not overlap, as those of ascending ids and of the
  // change log do not. Each small load, and each short-lived open, would leave some for good.
  // For one thread at a time.
  void MergeSmallFiles() const;

 private:
  std::vector<rocksdb::ColumnFamilyHandle*> Families() const;
  void Merge(rocksdb::ColumnFamilyHandle* family, const std::vector<std::string>& files,
             int level) const;

  std::shared_ptr<HeldFiles> held_;
  const std::shared_ptr<Fence> fence_;
  std::unique_ptr<rocksdb::Env> env_;
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  // Owned. An array, so that readers need no lock while one is added.
  std::array<std::atomic<rocksdb::ColumnFamilyHandle*>, kMostSpaces> families_{};
};

// `engine` owns the spaces.
std::unique_ptr<const Snapshot> NewRocksSnapshot(std::shared_ptr<Engine> engine,
                                                 std::shared_ptr<const Instance> instance);

}  // namespace rowloom::kv
