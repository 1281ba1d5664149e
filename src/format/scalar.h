// What a value of the input could be stored as without loss.

#pragma once

#include <cstdint>
#include <string_view>

#include "rowloom/record.h"

namespace rowloom::format {

// Facts about one value, or the union of those about all of a field's values.
using Traits = uint16_t;

namespace trait {

inline constexpr Traits kBool = 1 << 0;
inline constexpr Traits kInteger = 1 << 1;
inline constexpr Traits kNegative = 1 << 2;  // An integer below zero.
inline constexpr Traits kWide = 1 << 3;      // An integer beyond 2^53, which a double may round.
inline constexpr Traits kUnsigned = 1 << 4;  // An integer beyond int64.
inline constexpr Traits kReal = 1 << 5;
inline constexpr Traits kExponent = 1 << 6;    // A real such as 6.03183E+18.
inline constexpr Traits kPoint = 1 << 7;       // A real such as 1.5.
inline constexpr Traits kComma = 1 << 8;       // A real such as 1,5.
inline constexpr Traits kGrouped = 1 << 9;     // 1,500: a real, or an integer in groups.
inline constexpr Traits kNonFinite = 1 << 10;  // The word NaN, Infinity or -Infinity.
inline constexpr Traits kText = 1 << 11;
inline constexpr Traits kObject = 1 << 12;
inline constexpr Traits kList = 1 << 13;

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

enum class DecimalMark { kPoint, kPointOrComma };

// Reads text as a boolean or a number only where that loses nothing: "007", "+8613800138000",
// "12E3" and digits beyond a double's precision stay text.
Scalar ParseScalar(std::string_view text, DecimalMark mark);

}  // namespace rowloom::format
