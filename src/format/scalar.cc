#include "format/scalar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/strings.h"
#include "format/decimal.h"

namespace rowloom::format {
namespace {

constexpr size_t kSafeDigits = Decimal::kSafeDigits;
constexpr std::string_view kMinusSign = "\u2212";
constexpr size_t kMaxRealLength = 64;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

size_t SkipDigits(std::string_view text, size_t at) {
  while (at < text.size() && IsDigit(text[at])) ++at;
  return at;
}

// The digits before the first thousands separator.
bool MayStartGroups(std::string_view digits) {
  return !digits.empty() && digits.size() <= 3 && digits[0] != '0';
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
                                bool either_mark) {
  const bool is_comma = text[mark] == ',' && either_mark;
  const bool has_fraction = is_comma || text[mark] == '.';
  const size_t end = has_fraction ? SkipDigits(text, mark + 1) : mark;
  if (text.size() > kMaxRealLength || end == mark + 1) return std::nullopt;
  // Without a fraction or a sign in the exponent, it is more likely a product code.
  if (!has_fraction && text.find_first_of("+-", mark) != mark + 1) return std::nullopt;

  Traits traits = trait::kReal | (end < text.size() ? trait::kExponent : 0);
  if (has_fraction && either_mark) {
    if (end == text.size() && end == mark + 4 && MayStartGroups(text.substr(mark - whole, whole))) {
      traits |= is_comma ? trait::kCommaOrGroup : trait::kPointOrGroup;
    } else {
      traits |= is_comma ? trait::kComma : trait::kPoint;
    }
  }
  std::string with_point;
  if (is_comma) {
    with_point = text;
    with_point[mark] = '.';
    text = with_point;
  }
  const std::optional<double> value = ParseWhole<double>(text);
  if (!value || !KeepsDigits(text, *value)) return std::nullopt;
  return Scalar{*value, traits};
}

std::optional<Scalar> ParsePlainNumber(std::string_view text, bool either_mark) {
  const size_t start = text.starts_with('-') ? 1 : 0;
  const size_t end = SkipDigits(text, start);
  const size_t whole = end - start;
  if (whole > 1 && text[start] == '0') return std::nullopt;
  if (text == "-0") return Scalar{-0.0, trait::kReal};
  if (end == text.size()) return ParseInteger(text);
  if (whole == 0 && text[end] != '.') return std::nullopt;
  return ParseReal(text, whole, end, either_mark);
}

// With ASCII in place of the digits, signs and spaces that typesetting puts in numbers.
std::string AsciiForm(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return std::string(text);
  return absl::StrReplaceAll(ToAbsl(text), {{"０", "0"},
                                            {"１", "1"},
                                            {"２", "2"},
                                            {"３", "3"},
                                            {"４", "4"},
                                            {"５", "5"},
                                            {"６", "6"},
                                            {"７", "7"},
                                            {"８", "8"},
                                            {"９", "9"},
                                            {"．", "."},
                                            {"，", ","},
                                            {"－", "-"},
                                            {ToAbsl(kMinusSign), "-"},
                                            {"’", "'"},
                                            {"\u00a0", " "},
                                            {"\u202f", " "}});
}

std::optional<Scalar> ParseFormattedNumber(std::string_view text, char mark) {
  if (text.empty() || text.size() > kMaxRealLength || absl::ascii_isalpha(text[0])) {
    return std::nullopt;
  }
  std::string number = AsciiForm(text);
  if (number.starts_with('(') && number.ends_with(')')) {
    number = "-" + number.substr(1, number.size() - 2);
  } else if (number.ends_with('-')) {
    std::rotate(number.begin(), number.end() - 1, number.end());
  }
  const size_t start = number.starts_with('-') ? 1 : 0;
  size_t end = SkipDigits(number, start);
  const char other_mark = mark == '.' ? ',' : '.';
  const char separator = number[end];
  if ((separator == other_mark || separator == ' ' || separator == '\'') &&
      MayStartGroups(std::string_view(number).substr(start, end - start))) {
    for (; number[end] == separator && SkipDigits(number, end + 1) == end + 4; end += 3) {
      number.erase(end, 1);
    }
  }
  if (number[end] == other_mark) return std::nullopt;
  if (number[end] == mark) number[end] = '.';
  return ParsePlainNumber(number, /*either_mark=*/false);
}

std::optional<Scalar> ParseNumber(std::string_view text, Notation notation) {
  if (notation == Notation::kFormattedPoint) return ParseFormattedNumber(text, '.');
  if (notation == Notation::kFormattedComma) return ParseFormattedNumber(text, ',');
  const bool either_mark = notation == Notation::kEitherMark;
  if (!text.starts_with(kMinusSign)) return ParsePlainNumber(text, either_mark);
  return ParsePlainNumber(Concat("-", text.substr(kMinusSign.size())), either_mark);
}

}  // namespace

Scalar ParseScalar(std::string_view text, Notation notation) {
  if (const std::optional<Scalar> number = ParseNumber(text, notation)) return *number;
  const auto is = [text](absl::string_view word) {
    return text.size() == word.size() && absl::EqualsIgnoreCase(ToAbsl(text), word);
  };
  if (is("true") || is("false")) return {is("true"), trait::kBool};
  if (is("nan") || is("inf") || is("-inf") || is("infinity") || is("-infinity")) {
    return {*ParseWhole<double>(text), trait::kNonFinite};
  }
  return {text, trait::kText};
}

bool IsFormattedNumber(std::string_view text) {
  return ParseFormattedNumber(text, '.') || ParseFormattedNumber(text, ',');
}

}  // namespace rowloom::format
