#include "format/json_text.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/bytes.h"
#include "format/decimal.h"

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

void AppendEscape(char c, ByteBuffer& out) {
  constexpr std::string_view kHex = "0123456789abcdef";
  switch (c) {
    case '"': out.Put("\\\""); break;
    case '\\': out.Put("\\\\"); break;
    case '\n': out.Put("\\n"); break;
    case '\r': out.Put("\\r"); break;
    case '\t': out.Put("\\t"); break;
    default: out.Put(std::string{'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 15]});
  }
}

template <typename Real>
void AppendReal(Real value, ByteBuffer& out) {
  if (!std::isfinite(value)) {
    out.Put(std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    return;
  }
  std::array<char, 32> buffer;
  const std::string_view digits(buffer.data(),
                                std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  out.Put(digits);
  if (digits.find_first_of(".e") == std::string_view::npos) out.Put(".0");
}

}  // namespace

void AppendJsonString(std::string_view text, ByteBuffer& out) {
  out.Put('"');
  while (true) {
    const size_t plain = FindEscape(text);
    out.Put(text.substr(0, plain));
    if (plain == text.size()) break;
    AppendEscape(text[plain], out);
    text.remove_prefix(plain + 1);
  }
  out.Put('"');
}

void AppendJsonReal(float value, ByteBuffer& out) { AppendReal(value, out); }

void AppendJsonReal(double value, ByteBuffer& out) {
  // Most values came from a short decimal. Of those up to Decimal::kSafeDigits digits, only one
  // reads back as this value, so finding it is enough.
  if (!(std::abs(value) >= 1e-4 && std::abs(value) < 1e9)) return AppendReal(value, out);
  Decimal decimal{static_cast<int64_t>(value * 1e6 + std::copysign(0.5, value)), 6};
  if (decimal.ToDouble() != value) return AppendReal(value, out);
  decimal.AppendTo(out);
  const std::string_view text = out.view();
  const size_t last = text.find_last_not_of('0');
  out.Truncate(last + (text[last] == '.' ? 2 : 1));
}

std::optional<double> ParseNonFinite(std::string_view text) {
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text == "Infinity") return std::numeric_limits<double>::infinity();
  if (text == "-Infinity") return -std::numeric_limits<double>::infinity();
  return std::nullopt;
}

}  // namespace rowloom::format
