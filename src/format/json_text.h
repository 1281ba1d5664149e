// JSON's spelling of single values.

#pragma once

#include <optional>
#include <string_view>

#include "format/byte_buffer.h"

namespace rowloom::format {

// In quotes, with the escapes that JSON requires and no others.
void AppendJsonString(std::string_view text, ByteBuffer& out);

// The shortest digits that read back as `value`. A whole number ends in ".0", so that it reads
// back as a floating-point one. What JSON has no number for is "NaN", "Infinity" or "-Infinity",
// in quotes, as protobuf spells it.
void AppendJsonReal(float value, ByteBuffer& out);
void AppendJsonReal(double value, ByteBuffer& out);

// The value of one of those three words.
std::optional<double> ParseNonFinite(std::string_view text);

// Protobuf has no list of lists. An inferred type holds each inner list as a message whose only
// field has this name.
inline constexpr std::string_view kInnerListField = "(list)";

}  // namespace rowloom::format
