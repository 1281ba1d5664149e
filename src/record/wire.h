// Protobuf's wire format, without a message object.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace rowloom::record {

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };

inline void AppendTag(std::string& out, int number, WireType type) {
  AppendVarint(out, (static_cast<uint64_t>(number) << 3) | static_cast<uint64_t>(type));
}

// One occurrence of a field.
struct WireField {
  int number = 0;
  WireType type = WireType::kVarint;
  uint64_t bits = 0;         // The value, unless it is kSized.
  std::string_view content;  // The value, if it is kSized.
};

// Takes an untagged value of `field.type` off the front of `in`. False if it is malformed.
[[nodiscard]] inline bool ConsumeValue(std::string_view& in, WireField& field) {
  switch (field.type) {
    case WireType::kVarint: return ConsumeVarint(in, field.bits);
    case WireType::kFixed64: return ConsumeFixed(in, field.bits);
    case WireType::kSized: return ConsumeSized(in, field.content);
    case WireType::kFixed32: {
      uint32_t bits = 0;
      const bool whole = ConsumeFixed(in, bits);
      field.bits = bits;
      return whole;
    }
  }
  return false;
}

// Takes a field off the front of `in`. False if it is malformed, or is a proto2 group, which
// tables refuse.
[[nodiscard]] inline bool ConsumeField(std::string_view& in, WireField& field) {
  uint64_t tag = 0;
  if (!ConsumeVarint(in, tag) || tag < 8 || tag > UINT32_MAX) return false;
  field.number = static_cast<int>(tag >> 3);
  field.type = static_cast<WireType>(tag & 7);
  return ConsumeValue(in, field);
}

}  // namespace rowloom::record
