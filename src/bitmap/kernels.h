// The inner loops over bits. Each runs with the widest vectors that the processor has.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace rowloom::bitmap {

inline const char* BytesOf(const uint64_t* words) { return reinterpret_cast<const char*>(words); }

// A term of a formula such as a & (b | c) & ~(d | e). Each parenthesis is a clause.
struct Operand {
  const char* bits = nullptr;  // Of any alignment.
  bool ends_clause = true;
  bool negated = false;  // On a clause's last operand: take the complement of the clause.
};

// Evaluates a formula over `words` words in one pass, with no intermediate result in memory.
// Returns the number of set bits, and stores the words unless `out` is null.
uint64_t Intersect(std::span<const Operand> formula, size_t words, uint64_t* out);

// Sets in `chunk` the bit that each 16-bit value in `lows` names.
void SetBits(std::string_view lows, uint64_t* chunk);

// Bit slices hold a code of `width` bits for each row, so that a comparison takes a few
// instructions for a whole vector of rows. Rows come in groups, which follow one another:
//
//   bit 0 of each row of the group | bit 1 of each | ... | bit `width` - 1 of each
inline constexpr size_t kSliceGroupWords = 8;
inline constexpr size_t kSliceGroupRows = 64 * kSliceGroupWords;
inline constexpr size_t kMaxSliceWidth = 8;

// Fills `slices` from the codes of a whole number of groups.
void SliceCodes(std::span<const uint8_t> codes, size_t width, uint64_t* slices);

inline uint8_t CodeAt(const uint64_t* slices, size_t width, size_t row) {
  const uint64_t* words =
      slices + row / kSliceGroupRows * width * kSliceGroupWords + row / 64 % kSliceGroupWords;
  uint64_t code = 0;
  for (size_t bit = 0; bit < width; ++bit) {
    code |= (words[bit * kSliceGroupWords] >> (row % 64) & 1) << bit;
  }
  return static_cast<uint8_t>(code);
}

// Stores a bit for each row of `groups` groups: whether its code is from `low` to `high`.
void SelectCodes(const uint64_t* slices, size_t width, uint8_t low, uint8_t high, size_t groups,
                 uint64_t* out);

}  // namespace rowloom::bitmap
