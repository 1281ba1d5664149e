#include "format/decimal.h"

#include <charconv>

namespace rowloom::format {

void Decimal::AppendTo(ByteBuffer& out) const {
  constexpr size_t kMaxDigits = 20;
  if (digits < 0) out.Put('-');
  const uint64_t magnitude = digits < 0 ? 0 - static_cast<uint64_t>(digits) : digits;
  const auto unit = static_cast<uint64_t>(kPowersOfTen[places]);
  char* at = out.Room(2 * kMaxDigits);
  at = std::to_chars(at, at + kMaxDigits, magnitude / unit).ptr;
  if (places > 0) {
    // Adding the unit keeps the fraction's leading zeros, and the point replaces its 1.
    char* point = at;
    at = std::to_chars(at, at + kMaxDigits, magnitude % unit + unit).ptr;
    *point = '.';
  }
  out.Keep(at);
}

}  // namespace rowloom::format
