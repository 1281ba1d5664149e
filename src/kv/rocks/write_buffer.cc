#include "kv/rocks/write_buffer.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/hash.h"

namespace rowloom::kv {
namespace {

using rocksdb::MemTableRep;

// RocksDB's key for one write: our key, and then the write's sequence and kind.
struct VersionedKey {
  explicit VersionedKey(const rocksdb::Slice& bytes)
      : key(bytes.data(), bytes.size() - sizeof(version)),
        version(LoadFixed<uint64_t>(key.data() + key.size())) {}

  static VersionedKey Of(const char* entry) {
    return VersionedKey(rocksdb::GetLengthPrefixedSlice(entry));
  }

  // Sorts as the key's first bytes do.
  uint64_t Prefix() const {
    std::array<char, sizeof(uint64_t)> bytes{};
    key.copy(bytes.data(), bytes.size());
    return LoadBigEndian64(bytes.data());
  }

  std::string_view key;
  uint64_t version;
};

// Entries by key, newest first. One thread adds, while any number read.
class Chains {
 public:
  struct Link {
    const char* entry;
    uint64_t hash;
    const Link* next;
  };

  // The system zeroes calloc's pages as they are used, so an idle table's buckets cost nothing.
  explicit Chains(size_t buckets)
      : mask_(buckets - 1),
        heads_(static_cast<const Link**>(std::calloc(buckets, sizeof(const Link*))), &std::free) {
    if (heads_ == nullptr) throw std::bad_alloc();
  }

  void Add(const char* entry, uint64_t hash) {
    const Link& link = links_.emplace_back(Link{entry, hash, First(hash)});
    std::atomic_ref(heads_[hash & mask_]).store(&link, std::memory_order_release);
  }

  const Link* First(uint64_t hash) const {
    return std::atomic_ref(heads_[hash & mask_]).load(std::memory_order_acquire);
  }

 private:
  const size_t mask_;
  const std::unique_ptr<const Link*[], decltype(&std::free)> heads_;
  std::deque<Link> links_;
};

// The versions of one key, from the one that is sought downwards. It moves in no other way.
class Versions final : public MemTableRep::Iterator {
 public:
  // RocksDB 7 does not free the iterator of a point read, so each thread has room for one.
  static Versions* ForThisThread(const Chains& chains) {
    alignas(Versions) thread_local std::array<std::byte, sizeof(Versions)> room;
    return ::new (room.data()) Versions(chains);
  }
  static void operator delete(void* /*room*/) {}

  void Seek(const rocksdb::Slice& target, const char* /*entry*/) override {
    const VersionedKey sought(target);
    key_ = sought.key;
    newest_ = sought.version;
    hash_ = StableHash(key_);
    SettleFrom(chains_.First(hash_));
  }

  bool Valid() const override { return link_ != nullptr; }
  const char* key() const override { return link_->entry; }
  void Next() override { SettleFrom(link_->next); }

  void Prev() override { std::abort(); }
  void SeekForPrev(const rocksdb::Slice& /*target*/, const char* /*entry*/) override { Prev(); }
  void SeekToFirst() override { Prev(); }
  void SeekToLast() override { Prev(); }

 private:
  explicit Versions(const Chains& chains) : chains_(chains) {}

  void SettleFrom(const Chains::Link* link) {
    for (link_ = link; link_ != nullptr; link_ = link_->next) {
      if (link_->hash != hash_) continue;
      const VersionedKey found = VersionedKey::Of(link_->entry);
      if (found.version <= newest_ && found.key == key_) return;
    }
  }

  const Chains& chains_;
  std::string_view key_;
  uint64_t newest_ = 0;
  uint64_t hash_ = 0;
  const Chains::Link* link_ = nullptr;
};

class WriteBuffer final : public MemTableRep {
 public:
  WriteBuffer(rocksdb::Allocator* allocator, std::unique_ptr<MemTableRep> sorted, size_t buckets)
      : MemTableRep(allocator), sorted_(std::move(sorted)), chains_(buckets) {}

  rocksdb::KeyHandle Allocate(const size_t size, char** entry) override {
    const rocksdb::KeyHandle handle = sorted_->Allocate(size, entry);
    allocated_ = *entry;
    return handle;
  }

  // Of the entry that was allocated last.
  void Insert(rocksdb::KeyHandle handle) override {
    const VersionedKey key = VersionedKey::Of(allocated_);
    chains_.Add(allocated_, StableHash(key.key));
    entries_.fetch_add(1, std::memory_order_relaxed);
    const std::lock_guard lock(unsorted_mutex_);
    unsorted_.emplace_back(key.Prefix(), handle);
  }

  // With no prefix extractor, RocksDB asks for this only in point reads.
  Iterator* GetDynamicPrefixIterator(rocksdb::Arena* /*arena*/) override {
    return Versions::ForThisThread(chains_);
  }

  Iterator* GetIterator(rocksdb::Arena* arena) override { return Sorted().GetIterator(arena); }
  bool Contains(const char* key) const override { return Sorted().Contains(key); }
  uint64_t ApproximateNumEntries(const rocksdb::Slice& first, const rocksdb::Slice& end) override {
    return Sorted().ApproximateNumEntries(first, end);
  }

  // Besides the entries, which are in RocksDB's arena.
  size_t ApproximateMemoryUsage() override {
    constexpr size_t kBytesPerEntry = sizeof(Chains::Link) + sizeof(Unsorted) + sizeof(uint64_t);
    return entries_.load(std::memory_order_relaxed) * kBytesPerEntry;
  }

 private:
  using Unsorted = std::pair<uint64_t, rocksdb::KeyHandle>;

  // The skip list, once it has every entry so far.
  MemTableRep& Sorted() const {
    const std::lock_guard one_at_a_time(sorting_mutex_);
    std::vector<Unsorted> fresh;
    {
      const std::lock_guard lock(unsorted_mutex_);
      fresh.swap(unsorted_);
    }
    std::ranges::sort(fresh);  // Only for speed, so prefixes will do.
    for (const auto& [prefix, handle] : fresh) sorted_->Insert(handle);
    return *sorted_;
  }

  const std::unique_ptr<MemTableRep> sorted_;  // Its one writer holds sorting_mutex_.
  Chains chains_;
  const char* allocated_ = nullptr;
  std::atomic<size_t> entries_ = 0;
  mutable std::mutex sorting_mutex_;
  mutable std::mutex unsorted_mutex_;
  mutable std::vector<Unsorted> unsorted_;  // Guarded by unsorted_mutex_.
};

class WriteBufferFactory final : public rocksdb::MemTableRepFactory {
 public:
  explicit WriteBufferFactory(size_t buffer_bytes)
      : buckets_(std::bit_ceil(std::clamp(buffer_bytes / kBytesPerBucket, kFewest, kMost))) {}

  const char* Name() const override { return "RowloomWriteBuffer"; }

  using MemTableRepFactory::CreateMemTableRep;
  MemTableRep* CreateMemTableRep(const MemTableRep::KeyComparator& order,
                                 rocksdb::Allocator* allocator,
                                 const rocksdb::SliceTransform* prefixes,
                                 rocksdb::Logger* logger) override {
    std::unique_ptr<MemTableRep> sorted(
        skip_lists_.CreateMemTableRep(order, allocator, prefixes, logger));
    return new WriteBuffer(allocator, std::move(sorted), buckets_);
  }

 private:
  static constexpr size_t kBytesPerBucket = 256;
  static constexpr size_t kFewest = size_t{1} << 8;
  static constexpr size_t kMost = size_t{1} << 22;

  const size_t buckets_;
  rocksdb::SkipListFactory skip_lists_;
};

}  // namespace

std::shared_ptr<rocksdb::MemTableRepFactory> NewWriteBufferFactory(size_t buffer_bytes) {
  return std::make_shared<WriteBufferFactory>(buffer_bytes);
}

}  // namespace rowloom::kv
