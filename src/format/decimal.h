// The usual number in a file, as two integers. It is quick to read and to print, and it keeps both
// the number's value and its spelling.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "format/byte_buffer.h"

namespace rowloom::format {

// "-1.50" is {.digits = -150, .places = 2}.
struct Decimal {
  // Every decimal of this many digits survives a trip through a double.
  static constexpr int kSafeDigits = 15;

  // Only text that AppendTo gives back exactly: an int64, or up to kSafeDigits digits with a point
  // among them, with no plus sign, no leading zeros and no minus sign on zero.
  static std::optional<Decimal> Parse(std::string_view text) {
    const bool negative = text.starts_with('-');
    if (negative) text.remove_prefix(1);
    uint64_t digits = 0;
    const auto take_digits = [&](size_t at) {
      for (; at < text.size() && static_cast<uint8_t>(text[at] - '0') < 10; ++at) {
        digits = digits * 10 + (text[at] - '0');
      }
      return at;
    };
    const size_t whole = take_digits(0);
    if (whole == 0 || whole > 19 || (whole > 1 && text[0] == '0')) return std::nullopt;
    int places = 0;
    if (whole < text.size()) {
      if (text[whole] != '.' || text.size() > kSafeDigits + 1) return std::nullopt;
      places = static_cast<int>(text.size() - whole - 1);
      if (places == 0 || take_digits(whole + 1) < text.size()) return std::nullopt;
    }
    if (digits > INT64_MAX || (negative && digits == 0)) return std::nullopt;
    const auto magnitude = static_cast<int64_t>(digits);
    return Decimal{negative ? -magnitude : magnitude, places};
  }

  // The nearest double, unless `digits` is beyond 2^53: both operands are exact.
  double ToDouble() const { return static_cast<double>(digits) / kPowersOfTen[places]; }

  void AppendTo(ByteBuffer& out) const;

  int64_t digits = 0;
  int places = 0;  // After the point.

 private:
  static constexpr std::array<double, kSafeDigits> kPowersOfTen = {
      1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
};

}  // namespace rowloom::format
