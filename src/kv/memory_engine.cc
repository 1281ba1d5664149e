// An engine in memory. Each key holds the versions that some snapshot can still see.

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "base/status.h"
#include "kv/engine.h"

namespace rowloom::kv {
namespace {

// Null for a deletion. Shared, so that a reader can let go of the engine's lock.
using Bytes = std::shared_ptr<const std::string>;

struct Version {
  uint64_t commit;
  Bytes value;
};

struct MemorySpace : Space {
  // Oldest version first. Guarded by the engine's mutex. Keys are never erased.
  mutable std::map<std::string, std::vector<Version>, std::less<>> entries;
};

const MemorySpace& Unwrap(const Space& space) { return static_cast<const MemorySpace&>(space); }

struct Write {
  const Space* space;
  std::string key;
  Bytes value;
  std::string limit;  // If not empty, deletes the keys from `key` up to it.
};

class MemoryEngine : public Engine, public std::enable_shared_from_this<MemoryEngine> {
 public:
  bool stopped() const override { return false; }
  absl::Status Restart() override { return absl::OkStatus(); }

  absl::StatusOr<const Space*> OpenSpace(std::string_view name) override {
    const std::lock_guard lock(mutex_);
    return &spaces_[std::string(name)];
  }

  std::unique_ptr<const Snapshot> NewSnapshot() override;
  std::unique_ptr<Batch> NewBatch() override;
  std::unique_ptr<Run> NewRun(const Path& scratch) override;
  absl::Status Ingest(std::span<const Ingestion> runs) override;
  uint64_t Weigh(const Space& space, const KeyRange& range) override;
  Usage usage() override { return {}; }

  // Nothing is on a disk.
  absl::Status Scrub(const Space& /*space*/, std::span<const KeyRange> /*ranges*/,
                     Deadline /*deadline*/) override {
    return absl::OkStatus();
  }
  absl::Status Verify() override { return absl::OkStatus(); }
  absl::Status Checkpoint(const Path& /*folder*/) override {
    return FailedPrecondition("a database in memory has no files to copy");
  }

  void Apply(const std::vector<Write>& writes) {
    const std::lock_guard lock(mutex_);
    ++commit_;
    const uint64_t oldest = pinned_.empty() ? commit_ : *pinned_.begin();
    const auto set = [&](std::vector<Version>& versions, const Bytes& value) {
      versions.push_back({commit_, value});
      const auto unseen = std::ranges::upper_bound(versions, oldest, {}, &Version::commit);
      if (unseen != versions.begin()) versions.erase(versions.begin(), unseen - 1);
    };
    for (const Write& write : writes) {
      auto& entries = Unwrap(*write.space).entries;
      if (write.limit.empty()) {
        set(entries[write.key], write.value);
        continue;
      }
      auto entry = entries.lower_bound(write.key);
      for (; entry != entries.end() && entry->first < write.limit; ++entry) set(entry->second, {});
    }
  }

  uint64_t Pin() {
    const std::lock_guard lock(mutex_);
    return *pinned_.insert(commit_);
  }

  void Unpin(uint64_t commit) {
    const std::lock_guard lock(mutex_);
    pinned_.erase(pinned_.find(commit));
  }

  std::shared_lock<std::shared_mutex> LockForReading() const { return std::shared_lock(mutex_); }

 private:
  mutable std::shared_mutex mutex_;
  std::map<std::string, MemorySpace> spaces_;  // Guarded by mutex_.
  uint64_t commit_ = 0;                        // Guarded by mutex_.
  std::multiset<uint64_t> pinned_;             // Guarded by mutex_.
};

Bytes ValueAt(const std::vector<Version>& versions, uint64_t commit) {
  const auto unseen = std::ranges::upper_bound(versions, commit, {}, &Version::commit);
  return unseen == versions.begin() ? nullptr : (unseen - 1)->value;
}

class MemoryCursor : public Cursor {
 public:
  MemoryCursor(const MemoryEngine& engine, uint64_t commit, const Space& space, KeyRange range)
      : engine_(engine), commit_(commit), space_(Unwrap(space)), range_(std::move(range)) {}

  void Next() override {
    const auto lock = engine_.LockForReading();
    ++entry_;
    Settle();
  }

  void Seek(std::string_view key) override {
    const auto lock = engine_.LockForReading();
    entry_ = space_.entries.lower_bound(std::max<std::string_view>(key, range_.first));
    Settle();
  }

  absl::Status status() const override { return absl::OkStatus(); }

 private:
  void Settle() {
    valid_ = false;
    for (; entry_ != space_.entries.end(); ++entry_) {
      if (!range_.limit.empty() && entry_->first >= range_.limit) return;
      held_ = ValueAt(entry_->second, commit_);
      if (held_ == nullptr) continue;
      valid_ = true;
      key_ = entry_->first;
      value_ = *held_;
      return;
    }
  }

  const MemoryEngine& engine_;
  const uint64_t commit_;
  const MemorySpace& space_;
  const KeyRange range_;
  decltype(MemorySpace::entries)::const_iterator entry_;
  Bytes held_;
};

class MemorySnapshot : public Snapshot {
 public:
  explicit MemorySnapshot(std::shared_ptr<MemoryEngine> engine)
      : engine_(std::move(engine)), commit_(engine_->Pin()) {}
  ~MemorySnapshot() override { engine_->Unpin(commit_); }

  absl::Status Get(const Space& space, std::span<const std::string_view> keys,
                   Visitor visit) const override {
    for (size_t i = 0; i < keys.size(); ++i) {
      if (const Bytes value = Find(Unwrap(space), keys[i])) RETURN_IF_ERROR(visit(i, *value));
    }
    return absl::OkStatus();
  }

  std::unique_ptr<Cursor> Scan(const Space& space, KeyRange range) const override {
    auto cursor = std::make_unique<MemoryCursor>(*engine_, commit_, space, std::move(range));
    cursor->Seek("");
    return cursor;
  }

  absl::StatusOr<std::optional<std::string>> LastKey(const Space& space,
                                                     KeyRange range) const override {
    std::optional<std::string> last;
    for (auto cursor = Scan(space, std::move(range)); cursor->valid(); cursor->Next()) {
      last = cursor->key();
    }
    return last;
  }

 private:
  Bytes Find(const MemorySpace& space, std::string_view key) const {
    const auto lock = engine_->LockForReading();
    const auto entry = space.entries.find(key);
    return entry == space.entries.end() ? nullptr : ValueAt(entry->second, commit_);
  }

  const std::shared_ptr<MemoryEngine> engine_;
  const uint64_t commit_;
};

class MemoryBatch : public Batch {
 public:
  explicit MemoryBatch(MemoryEngine& engine) : engine_(engine) {}

  void Put(const Space& space, std::string_view key, std::string_view value) override {
    writes_.push_back({&space, std::string(key), std::make_shared<std::string>(value)});
  }

  void Delete(const Space& space, std::string_view key) override {
    writes_.push_back({&space, std::string(key), nullptr});
  }

  void DeleteRange(const Space& space, const KeyRange& range) override {
    writes_.push_back({&space, range.first, nullptr, range.limit});
  }

  absl::Status Commit(Sync /*sync*/) override {
    engine_.Apply(std::exchange(writes_, {}));
    return absl::OkStatus();
  }

 private:
  MemoryEngine& engine_;
  std::vector<Write> writes_;
};

struct MemoryRun : Run {
  absl::Status Add(std::string_view key, std::string_view value) override {
    return Append(key, std::make_shared<std::string>(value));
  }
  absl::Status Remove(std::string_view key) override { return Append(key, nullptr); }
  absl::Status Finish() override { return absl::OkStatus(); }

  absl::Status Append(std::string_view key, Bytes value) {
    if (!writes.empty() && key <= writes.back().key) {
      return InvalidArgument("a run's keys must ascend");
    }
    writes.push_back({nullptr, std::string(key), std::move(value)});
    return absl::OkStatus();
  }

  std::vector<Write> writes;
};

std::unique_ptr<const Snapshot> MemoryEngine::NewSnapshot() {
  return std::make_unique<MemorySnapshot>(shared_from_this());
}

std::unique_ptr<Batch> MemoryEngine::NewBatch() { return std::make_unique<MemoryBatch>(*this); }

std::unique_ptr<Run> MemoryEngine::NewRun(const Path& /*scratch*/) {
  return std::make_unique<MemoryRun>();
}

uint64_t MemoryEngine::Weigh(const Space& space, const KeyRange& range) {
  const std::unique_ptr<const Snapshot> snapshot = NewSnapshot();
  uint64_t bytes = 0;
  for (auto cursor = snapshot->Scan(space, range); cursor->valid(); cursor->Next()) {
    bytes += cursor->key().size() + cursor->value().size();
  }
  return bytes;
}

absl::Status MemoryEngine::Ingest(std::span<const Ingestion> runs) {
  std::vector<Write> writes;
  for (const auto [space, run] : runs) {
    for (Write& write : static_cast<MemoryRun*>(run)->writes) {
      writes.emplace_back(std::move(write)).space = space;
    }
  }
  Apply(writes);
  return absl::OkStatus();
}

}  // namespace

std::shared_ptr<Engine> NewMemoryEngine() { return std::make_shared<MemoryEngine>(); }

}  // namespace rowloom::kv
