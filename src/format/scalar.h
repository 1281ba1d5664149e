// What a value of the input could be stored as without loss.

#pragma once

#include <cstdint>
#include <string_view>

#include "rowloom/record.h"

namespace rowloom::format {

// Facts about one value, or the union of those about all of a field's values.
using Traits = uint32_t;

namespace trait {

inline constexpr Traits kBool = 1 << 0;
inline constexpr Traits kInteger = 1 << 1;
inline constexpr Traits kNegative = 1 << 2;  // An integer below zero.
inline constexpr Traits kWide = 1 << 3;      // An integer beyond 2^53, which a double may round.
inline constexpr Traits kUnsigned = 1 << 4;  // An integer beyond int64.
inline constexpr Traits kReal = 1 << 5;
inline constexpr Traits kExponent = 1 << 6;   // A real such as 6.03183E+18.
inline constexpr Traits kNonFinite = 1 << 7;  // A word such as NaN or Infinity.
inline constexpr Traits kText = 1 << 8;
inline constexpr Traits kProse = 1 << 9;  // So much text that numbers among it are no surprise.
inline constexpr Traits kObject = 1 << 10;
inline constexpr Traits kList = 1 << 11;

// Of reals in Notation::kEitherMark.
inline constexpr Traits kPoint = 1 << 12;         // 1.5
inline constexpr Traits kComma = 1 << 13;         // 1,5
inline constexpr Traits kPointOrGroup = 1 << 14;  // 1.500, which may be an integer in groups.
inline constexpr Traits kCommaOrGroup = 1 << 15;  // 1,500, likewise.
inline constexpr Traits kMaybeGrouped = kPointOrGroup | kCommaOrGroup;

// Of the cells that a workbook stores as text.
inline constexpr Traits kNumericText = 1 << 16;  // 12, or 1,5
inline constexpr Traits kOtherText = 1 << 17;

}  // namespace trait

inline Traits TraitsOf(uint64_t value) {
  return trait::kInteger | (value > uint64_t{1} << 53 ? trait::kWide : 0) |
         (value > INT64_MAX ? trait::kUnsigned : 0);
}

inline Traits TraitsOf(int64_t value) {
  if (value >= 0) return TraitsOf(static_cast<uint64_t>(value));
  return trait::kInteger | trait::kNegative | (value < -(int64_t{1} << 53) ? trait::kWide : 0);
}

struct Scalar {
  Value value;
  Traits traits = 0;
};

// How a file writes its numbers.
enum class Notation : char {
  kPlain,           // -1234.5
  kEitherMark,      // That, or -1234,5
  kFormattedPoint,  // Also -1,234.5, (1 234.5), 1'234.5- and full-width digits
  kFormattedComma,  // The same, with point and comma exchanged
};

inline bool MayGroupWithPoints(Notation notation) {
  return notation == Notation::kEitherMark || notation == Notation::kFormattedComma;
}

// Reads text as a boolean or a number only where that loses nothing: "007", "+8613800138000",
// "12E3" and digits beyond a double's precision stay text.
Scalar ParseScalar(std::string_view text, Notation notation);

// True if either formatted notation reads `text` as a number.
bool IsFormattedNumber(std::string_view text);

}  // namespace rowloom::format
