// Keys: values as bytes that sort as the values do. Text is its own key, and that of a number or
// a boolean has eight bytes.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "rowloom/record.h"

namespace rowloom::attribute {

using NumberKey = std::array<char, 8>;

inline constexpr uint64_t kSignBit = uint64_t{1} << 63;

inline bool IsText(FieldKind kind) {
  return kind == FieldKind::kString || kind == FieldKind::kBytes || kind == FieldKind::kEnum;
}

// The value is not NaN. The key lies in the value's own text, or else in `buffer`.
inline std::string_view KeyOf(const Value& value, NumberKey& buffer) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return *text;
  uint64_t bits = 0;
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    bits = static_cast<uint64_t>(*integer) ^ kSignBit;
  } else if (const auto* real = std::get_if<double>(&value)) {
    bits = std::bit_cast<uint64_t>(*real);
    bits = *real < 0 ? ~bits : bits | kSignBit;  // Gives -0 the key of 0.
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    bits = *flag ? 1 : 0;
  } else {
    bits = std::get<uint64_t>(value);
  }
  buffer = std::bit_cast<NumberKey>(__builtin_bswap64(bits));
  return {buffer.data(), buffer.size()};
}

inline Value ValueOf(std::string_view key, FieldKind kind) {
  if (IsText(kind)) return key;
  const uint64_t bits = LoadBigEndian64(key.data());
  switch (kind) {
    case FieldKind::kBool: return bits != 0;
    case FieldKind::kInt: return static_cast<int64_t>(bits ^ kSignBit);
    case FieldKind::kUint: return bits;
    default: return std::bit_cast<double>((bits & kSignBit) != 0 ? bits ^ kSignBit : ~bits);
  }
}

}  // namespace rowloom::attribute
