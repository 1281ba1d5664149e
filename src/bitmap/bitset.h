#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <vector>

namespace rowloom::bitmap {

// Ordinals are stored and evaluated in chunks: those that share their upper 16 bits.
inline constexpr size_t kChunkBits = size_t{1} << 16;
inline constexpr size_t kChunkWords = kChunkBits / 64;

constexpr size_t WordsFor(size_t bits) { return (bits + 63) / 64; }
constexpr size_t ChunksFor(size_t bits) { return (bits + kChunkBits - 1) / kChunkBits; }
// `count` is below 64.
constexpr uint64_t LowBits(size_t count) { return (uint64_t{1} << count) - 1; }

// A fixed number of bits. Bit i is bit i % 64 of word i / 64, and the words start on a cache line.
// Whoever writes to words() leaves the bits past size() clear.
class Bitset {
 public:
  Bitset() = default;
  explicit Bitset(size_t size, bool value = false);
  // For a caller that is about to write every word.
  static Bitset Uninitialized(size_t size);
  // A copy of the words that is cut short, or extended with clear bits.
  static Bitset FromWords(std::span<const uint64_t> words, size_t size);

  Bitset(const Bitset& other) : Bitset(other.Resized(other.size_)) {}
  Bitset(Bitset&&) noexcept = default;
  Bitset& operator=(Bitset&&) noexcept = default;

  bool operator==(const Bitset& other) const;

  size_t size() const { return size_; }
  std::span<uint64_t> words() { return {words_.get(), WordsFor(size_)}; }
  std::span<const uint64_t> words() const { return {words_.get(), WordsFor(size_)}; }

  // False past the end.
  bool Test(size_t i) const { return i < size_ && (words_[i / 64] >> (i % 64) & 1) != 0; }
  void Set(size_t i) { words_[i / 64] |= uint64_t{1} << (i % 64); }
  void Clear(size_t i) { words_[i / 64] &= ~(uint64_t{1} << (i % 64)); }

  uint64_t Count() const;
  Bitset Resized(size_t size) const { return FromWords(words(), size); }
  // The set bits, ascending.
  std::vector<uint32_t> ToVector() const;

  // Calls `visit(uint32_t)` for each set bit from `first` on, ascending.
  template <typename Visit>
  void ForEach(Visit visit, size_t first = 0) const {
    uint64_t mask = ~LowBits(first % 64);
    for (size_t i = first / 64; i < WordsFor(size_); ++i, mask = ~uint64_t{0}) {
      for (uint64_t word = words_[i] & mask; word != 0; word &= word - 1) {
        visit(static_cast<uint32_t>(i * 64 + std::countr_zero(word)));
      }
    }
  }

  // Clears the bits of the last word that lie past size().
  void ClearPadding();

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(uint64_t* words) const { ::operator delete[](words, kAlignment); }
  };

  std::unique_ptr<uint64_t[], Free> words_;
  size_t size_ = 0;
};

}  // namespace rowloom::bitmap
