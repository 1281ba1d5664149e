// Typed destinations for the words of a command line.

#pragma once

#include <charconv>
#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "rowloom/position.h"

namespace rowloom::cli {

// Parses a word into a variable, which must outlive the parse. A variable whose argument is not
// given keeps its value.
struct Target {
  std::function<absl::Status(const std::string&)> set;
  bool is_list = false;
};

// "'word' is not <wanted>".
absl::Status BadWord(std::string_view word, const std::string& wanted);

// Decimal, exact to the digit, and with nothing before or after it.
template <typename Number>
absl::StatusOr<Number> ParseNumber(std::string_view word,
                                   Number min = std::numeric_limits<Number>::lowest(),
                                   Number max = std::numeric_limits<Number>::max()) {
  Number value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error == std::errc() && end == word.end() && value >= min && value <= max) return value;
  return BadWord(word, absl::StrCat(std::integral<Number> ? "a whole number" : "a number", " from ",
                                    min, " to ", max));
}

inline absl::StatusOr<RowId> ParseId(std::string_view word) { return ParseNumber<RowId>(word); }

// Refuses an empty word, which is what a script's unset variable gives.
Target IntoName(std::string& name);
Target Into(std::string& text);
Target Into(std::vector<std::string>& words);
Target Into(std::vector<RowId>& ids);
// RFC 3339, or a date or a date and time in UTC.
Target Into(absl::Time& time);
// A number of bytes with a binary unit, such as 512M or 2G.
Target IntoBytes(size_t& bytes);
// "a,b,c", with spaces around the names dropped.
Target IntoNames(std::vector<std::string>& names);

template <typename Number>
  requires std::is_arithmetic_v<Number>
Target Into(Number& number,
            std::type_identity_t<Number> min = std::numeric_limits<Number>::lowest(),
            std::type_identity_t<Number> max = std::numeric_limits<Number>::max()) {
  return {[&number, min, max](const std::string& word) {
    const absl::StatusOr<Number> parsed = ParseNumber(word, min, max);
    if (parsed.ok()) number = *parsed;
    return parsed.status();
  }};
}

// Into(top, 1, 100) works for a std::optional<int> as for an int.
template <typename T, typename... Bounds>
Target Into(std::optional<T>& value, Bounds... bounds) {
  return {[&value, bounds...](const std::string& word) {
    return Into(value.emplace(), bounds...).set(word);
  }};
}

// OneOf(match, {{"any", Match::kAny}, {"all", Match::kAll}})
template <typename T>
Target OneOf(T& value, std::vector<std::pair<std::string, std::type_identity_t<T>>> choices) {
  return {[&value, choices = std::move(choices)](const std::string& word) {
    std::string names;
    for (const auto& [name, choice] : choices) {
      if (name == word) {
        value = choice;
        return absl::OkStatus();
      }
      absl::StrAppend(&names, names.empty() ? "one of " : ", ", name);
    }
    return BadWord(word, names);
  }};
}

}  // namespace rowloom::cli
