#include "format/xlsx_values.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/civil_time.h"
#include "base/strings.h"
#include "format/json_text.h"

namespace rowloom::format {
namespace {

constexpr int64_t kMillisPerDay = 86'400'000;
constexpr double kDaysToYear10000 = 2'958'466;

bool ConsistsOf(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == text.npos;
}

std::string SpellClock(int64_t millis) {
  std::string clock = absl::StrFormat("%02d:%02d:%02d", millis / 3'600'000, millis / 60'000 % 60,
                                      millis / 1000 % 60);
  if (millis % 1000 != 0) absl::StrAppendFormat(&clock, ".%03d", millis % 1000);
  return clock;
}

std::string SpellDay(int64_t day, DateSystem dates) {
  if (dates == DateSystem::k1904) return absl::FormatCivilTime(absl::CivilDay(1904, 1, 1) + day);
  // Excel counts a leap day that 1900 did not have.
  constexpr int64_t kFalseLeapDay = 60;
  if (day == kFalseLeapDay) return "1900-02-29";
  return absl::FormatCivilTime(absl::CivilDay(1899, 12, day < kFalseLeapDay ? 31 : 30) + day);
}

// Takes an escape off the front of `text`, if one is there.
std::optional<char16_t> TakeEscape(std::string_view& text) {
  constexpr size_t kSize = 7;
  if (text.size() < kSize || !text.starts_with("_x") || text[kSize - 1] != '_') return std::nullopt;
  uint16_t unit = 0;
  const char* end = &text[kSize - 1];
  if (std::from_chars(&text[2], end, unit, 16).ptr != end) return std::nullopt;
  text.remove_prefix(kSize);
  return unit;
}

}  // namespace

NumberStyle NumberStyle::BuiltIn(uint64_t id) {
  const auto within = [id](uint64_t first, uint64_t last) { return id >= first && id <= last; };
  if (id == 46 || id == 79) return {Kind::kDuration};
  // Those from 27 to 36 and from 50 up are East Asian and Thai.
  if (within(18, 21) || within(32, 33) || within(45, 47)) return {Kind::kTime};
  if (within(14, 22) || within(27, 36) || within(50, 58) || within(71, 81)) return {Kind::kDate};
  return {};
}

NumberStyle NumberStyle::Parse(std::string_view format) {
  constexpr size_t kMaxCodeDigits = 32;
  if (format.size() > 1 && format.size() <= kMaxCodeDigits && ConsistsOf(format, "0")) {
    return {Kind::kCode, format.size()};
  }
  const std::string lower = absl::AsciiStrToLower(ToAbsl(format));
  std::string letters;  // Those outside literals, colours and locales.
  for (size_t at = 0; at < lower.size() && lower[at] != ';'; ++at) {
    const char c = lower[at];
    if (c == '\\' || c == '_' || c == '*') {
      ++at;
    } else if (c == '"' || c == '[') {
      const size_t end = std::min(lower.find(c == '"' ? '"' : ']', at + 1), lower.size());
      if (c == '[' && end > at + 1 && ConsistsOf(lower.substr(at + 1, end - at - 1), "hms")) {
        return {Kind::kDuration};
      }
      at = end;
    } else {
      letters += c;
    }
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != letters.npos; };
  if (has("yd")) return {Kind::kDate};
  if (has("hs")) return {Kind::kTime};
  return {has("m") ? Kind::kDate : Kind::kNumber};
}

std::string SpellStoredNumber(std::string_view stored) {
  double value = 0;
  if (ConsistsOf(stored, "-0123456789") || !absl::SimpleAtod(ToAbsl(stored), &value) ||
      !std::isfinite(value)) {
    return std::string(stored);
  }
  // A spreadsheet keeps 15 digits. A longer number stays a real, which is refused as an id.
  if (std::trunc(value) == value && std::abs(value) < 1e15) {
    return std::to_string(static_cast<int64_t>(value));
  }
  if (std::abs(value) >= 1e15) {
    std::string spelled(32, '\0');
    char* first = spelled.data();
    spelled.resize(
        std::to_chars(first, first + spelled.size(), value, std::chars_format::scientific).ptr -
        first);
    return spelled;
  }
  ByteBuffer spelled;
  AppendJsonReal(value, spelled);
  return std::move(spelled).Take();
}

std::optional<std::string> SpellStyledNumber(std::string_view stored, NumberStyle style,
                                             DateSystem dates) {
  using Kind = NumberStyle::Kind;
  if (style.kind == Kind::kNumber) return std::nullopt;
  if (style.kind == Kind::kCode) {
    const std::string number = SpellStoredNumber(stored);
    if (number.size() >= style.digits || !ConsistsOf(number, "0123456789")) return std::nullopt;
    return std::string(style.digits - number.size(), '0') + number;
  }
  double days = 0;
  const bool in_range =
      absl::SimpleAtod(ToAbsl(stored), &days) && days >= 0 && days < kDaysToYear10000;
  if (!in_range) return std::nullopt;
  const int64_t millis = std::llround(days * kMillisPerDay);
  if (style.kind == Kind::kDuration || (style.kind == Kind::kTime && millis < kMillisPerDay)) {
    return SpellClock(millis);
  }
  const std::string day = SpellDay(millis / kMillisPerDay, dates);
  return millis % kMillisPerDay == 0 ? day : Concat(day, "T", SpellClock(millis % kMillisPerDay));
}

void AppendStoredText(std::string_view stored, std::string& out) {
  for (size_t at = stored.find("_x"); at != stored.npos; at = stored.find("_x")) {
    out += stored.substr(0, at);
    stored.remove_prefix(at);
    icu::UnicodeString units;  // A run, since two escapes may be one character.
    while (const std::optional<char16_t> unit = TakeEscape(stored)) units.append(*unit);
    if (units.length() > 0) {
      units.toUTF8String(out);
    } else {
      out += '_';
      stored.remove_prefix(1);
    }
  }
  out += stored;
}

}  // namespace rowloom::format
