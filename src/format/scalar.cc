#include "format/scalar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "base/strings.h"
#include "format/json_text.h"

namespace rowloom::format {
namespace {

// Every decimal of this many digits survives a trip through a double.
constexpr size_t kSafeDigits = 15;
constexpr size_t kMaxRealLength = 64;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

size_t SkipDigits(std::string_view text, size_t at) {
  while (at < text.size() && IsDigit(text[at])) ++at;
  return at;
}

template <typename Number>
std::optional<Number> ParseWhole(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<Scalar> ParseInteger(std::string_view text) {
  if (const auto value = ParseWhole<int64_t>(text)) return Scalar{*value, TraitsOf(*value)};
  if (const auto value = ParseWhole<uint64_t>(text)) return Scalar{*value, TraitsOf(*value)};
  return std::nullopt;
}

std::string SignificantDigits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !IsDigit(c); });
  digits.erase(0, digits.find_first_not_of('0'));
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

// True if `text` is `value` as some program prints it: shortest, or to that many digits.
bool KeepsDigits(std::string_view text, double value) {
  if (text.size() <= kSafeDigits + 1) return true;
  const std::string digits = SignificantDigits(text);
  if (digits.size() <= kSafeDigits) return true;
  const auto prints_them = [&](auto... precision) {
    std::array<char, kMaxRealLength + 16> printed;
    const char* end = std::to_chars(printed.begin(), printed.end(), value,
                                    std::chars_format::scientific, precision...)
                          .ptr;
    return SignificantDigits({printed.data(), end}) == digits;
  };
  return prints_them() || prints_them(static_cast<int>(digits.size()) - 1);
}

// `text` has `whole` digits that end at `mark`, and something more.
std::optional<Scalar> ParseReal(std::string_view text, size_t whole, size_t mark,
                                DecimalMark marks) {
  const bool is_comma = text[mark] == ',' && marks == DecimalMark::kPointOrComma;
  const bool has_fraction = is_comma || text[mark] == '.';
  const size_t end = has_fraction ? SkipDigits(text, mark + 1) : mark;
  if (text.size() > kMaxRealLength || end == mark + 1) return std::nullopt;
  // Without a fraction or a sign in the exponent, it is more likely a product code.
  if (!has_fraction && text.find_first_of("+-", mark) != mark + 1) return std::nullopt;

  Traits traits = trait::kReal | (end < text.size() ? trait::kExponent : 0);
  std::string with_point;
  if (is_comma) {
    const bool grouped =
        text.size() == mark + 4 && whole >= 1 && whole <= 3 && text[mark - whole] != '0';
    traits |= grouped ? trait::kGrouped : trait::kComma;
    with_point = text;
    with_point[mark] = '.';
    text = with_point;
  } else if (has_fraction) {
    traits |= trait::kPoint;
  }
  const std::optional<double> value = ParseWhole<double>(text);
  if (!value || !KeepsDigits(text, *value)) return std::nullopt;
  return Scalar{*value, traits};
}

std::optional<Scalar> ParseNumber(std::string_view text, DecimalMark marks) {
  const size_t start = text.starts_with('-') ? 1 : 0;
  const size_t end = SkipDigits(text, start);
  const size_t whole = end - start;
  if (whole > 1 && text[start] == '0') return std::nullopt;
  if (text == "-0") return Scalar{-0.0, trait::kReal};
  if (end == text.size()) return ParseInteger(text);
  if (whole == 0 && text[end] != '.') return std::nullopt;
  return ParseReal(text, whole, end, marks);
}

}  // namespace

Scalar ParseScalar(std::string_view text, DecimalMark mark) {
  if (const std::optional<Scalar> number = ParseNumber(text, mark)) return *number;
  if (absl::EqualsIgnoreCase(ToAbsl(text), "true")) return {true, trait::kBool};
  if (absl::EqualsIgnoreCase(ToAbsl(text), "false")) return {false, trait::kBool};
  if (const std::optional<double> real = ParseNonFinite(text)) return {*real, trait::kNonFinite};
  return {text, trait::kText};
}

}  // namespace rowloom::format
