#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>

namespace rowloom::membership {

// Tells a writer that replaced an atomic pointer when it may free the old object. Readers never
// wait, and each counts itself on a cache line of its own, so they do not slow each other as they
// would on a shared_ptr's count.
class Readers {
 public:
  // An object that is loaded within a section stays valid until the section ends.
  class Section {
   public:
    explicit Section(Readers& readers)
        : count_(readers.shards_[ShardOfThread()].counts[readers.phase_.load()]) {
      count_.fetch_add(1);
    }
    Section(const Section&) = delete;
    Section& operator=(const Section&) = delete;
    ~Section() { count_.fetch_sub(1, std::memory_order_release); }

   private:
    std::atomic<uint32_t>& count_;
  };

  // Returns once every section that began before the call has ended. For one thread at a time.
  void AwaitEarlier() {
    // An earlier section may be in either count. New ones are steered to the other meanwhile, so
    // that a steady stream of them cannot keep a count from reaching zero.
    for (int round = 0; round < 2; ++round) {
      const size_t draining = phase_.fetch_xor(1);
      for (const Shard& shard : shards_) {
        while (shard.counts[draining].load() != 0) std::this_thread::yield();
      }
    }
  }

 private:
  static constexpr size_t kShards = 64;

  struct alignas(64) Shard {
    std::array<std::atomic<uint32_t>, 2> counts{};
  };

  static size_t ShardOfThread() {
    static std::atomic<size_t> threads = 0;
    thread_local const size_t shard = threads++ % kShards;
    return shard;
  }

  std::array<Shard, kShards> shards_;
  std::atomic<size_t> phase_ = 0;
};

}  // namespace rowloom::membership
