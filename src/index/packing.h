// Integers of one width, 0 to 32 bits, packed end to end with the low bits first. Any one of them
// can be read without the others.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>

#include "base/bytes.h"

namespace rowloom::index {

inline size_t PackedSize(size_t count, uint32_t width) { return (count * width + 7) / 8; }

// Loads up to 8 bytes past the end of the packed values.
inline uint32_t PackedAt(const char* packed, uint32_t width, size_t i) {
  const size_t bit = i * width;
  return (LoadFixed<uint64_t>(packed + bit / 8) >> (bit % 8)) & ((uint64_t{1} << width) - 1);
}

// Whether `value` is among the `count` ascending values from number `first` on. Compares as many as
// one load holds at once, so that the usual short range takes no unpredictable branch.
inline bool PackedContains(const char* packed, uint32_t width, size_t first, uint32_t count,
                           uint64_t value) {
  constexpr uint32_t kLoadedBits = 57;
  // For each width, the lowest bit of each value.
  static constexpr auto kLowBits = [] {
    std::array<uint64_t, 33> by_width{};
    for (uint32_t bits = 1; bits < by_width.size(); ++bits) {
      for (uint32_t at = 0; at < kLoadedBits; at += bits) by_width[bits] |= uint64_t{1} << at;
    }
    return by_width;
  }();
  if (width == 0) return value == 0;
  while (uint64_t{count} * width > kLoadedBits) {
    const uint32_t half = count / 2;
    first += PackedAt(packed, width, first + half) <= value ? half : 0;
    count -= half;
  }
  const size_t bit = first * width;
  const uint64_t low = kLowBits[width] & ((uint64_t{1} << (count * width)) - 1);
  const uint64_t differences = (LoadFixed<uint64_t>(packed + bit / 8) >> (bit % 8)) ^ (value * low);
  // Only a difference of zero borrows into its top bit without having had it.
  const bool found = ((differences - low) & ~differences & (low << (width - 1))) != 0;
  return found && value >> width == 0;
}

// Packs at the least width that holds every value, and returns it.
inline uint8_t AppendPacked(std::span<const uint32_t> values, std::string& out) {
  uint32_t all = 0;
  for (const uint32_t value : values) all |= value;
  const uint32_t width = std::bit_width(all);
  const size_t start = out.size();
  const size_t end = start + PackedSize(values.size(), width);
  out.resize(end + sizeof(uint64_t));
  char* at = &out[start];
  uint64_t pending = 0;
  uint32_t bits = 0;
  for (const uint32_t value : values) {
    pending |= uint64_t{value} << bits;
    std::memcpy(at, &pending, sizeof(pending));
    bits += width;
    at += bits / 8;
    pending >>= bits & ~7U;
    bits %= 8;
  }
  out.resize(end);
  return width;
}

}  // namespace rowloom::index
