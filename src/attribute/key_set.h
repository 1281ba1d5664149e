#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rowloom::attribute {

// Gives each distinct key a code, from 0 in the order of their arrival. The keys lie end to end,
// so millions of them take no allocation each.
class KeySet {
 public:
  uint32_t size() const { return static_cast<uint32_t>(ends_.size() - 1); }
  std::string_view key(uint32_t code) const {
    return {bytes_.data() + ends_[code], ends_[code + 1] - ends_[code]};
  }

  uint32_t CodeOf(std::string_view key);
  // Whether it has outgrown the processor's cache, so that CodeOf waits for memory.
  bool is_large() const { return slots_.size() > size_t{1} << 16; }
  // Starts to load what CodeOf will read for these keys, so that the waits overlap. It is large.
  static constexpr size_t kPrefetched = 64;
  void Prefetch(std::span<const std::string_view, kPrefetched> keys) const;

  // Every code, in the order of the keys' bytes.
  std::vector<uint32_t> SortedCodes() const;

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t code_plus_one = 0;  // 0 if the slot is free.
  };

  uint32_t Append(std::string_view key);
  // The slot that holds the key, or else the free one where it belongs.
  Slot& Probe(std::string_view key, uint32_t hash);
  void Grow();

  std::string bytes_;
  std::vector<uint64_t> ends_ = {0};
  // Empty for as long as the keys arrive in order, as ids and times do: no key can then be an
  // earlier one.
  std::vector<Slot> slots_;
};

}  // namespace rowloom::attribute
