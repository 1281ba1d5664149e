#include "format/json_text.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/bytes.h"

namespace rowloom::format {
namespace {

// The offset of the first quote, backslash or control character, or the size if there is none.
size_t FindEscape(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  size_t i = 0;
  for (; i + 8 <= text.size(); i += 8) {
    const auto word = LoadFixed<uint64_t>(text.data() + i);
    // A byte that is less than what is taken from it wraps around and gains its top bit.
    const uint64_t wrapped = (word - kOnes * 0x20) | ((word ^ (kOnes * '"')) - kOnes) |
                             ((word ^ (kOnes * '\\')) - kOnes);
    const uint64_t found = wrapped & ~word & (kOnes * 0x80);
    if (found != 0) return i + std::countr_zero(found) / 8;
  }
  while (i < text.size() && text[i] != '"' && text[i] != '\\' &&
         static_cast<uint8_t>(text[i]) >= 0x20) {
    ++i;
  }
  return i;
}

void AppendEscape(char c, std::string& out) {
  constexpr std::string_view kHex = "0123456789abcdef";
  switch (c) {
    case '"': out += "\\\""; break;
    case '\\': out += "\\\\"; break;
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default: out += {'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 15]};
  }
}

template <typename Real>
void AppendReal(Real value, std::string& out) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
    return;
  }
  std::array<char, 32> buffer;
  const std::string_view digits(buffer.data(),
                                std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  out += digits;
  if (digits.find_first_of(".e") == std::string_view::npos) out += ".0";
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  while (true) {
    const size_t plain = FindEscape(text);
    out.append(text.data(), plain);
    if (plain == text.size()) break;
    AppendEscape(text[plain], out);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

void AppendJsonReal(float value, std::string& out) { AppendReal(value, out); }
void AppendJsonReal(double value, std::string& out) { AppendReal(value, out); }

std::optional<double> ParseNonFinite(std::string_view text) {
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text == "Infinity") return std::numeric_limits<double>::infinity();
  if (text == "-Infinity") return -std::numeric_limits<double>::infinity();
  return std::nullopt;
}

}  // namespace rowloom::format
