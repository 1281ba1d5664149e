// Spelling the values that a workbook stores.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rowloom::format {

// What a cell's number format says that its number means.
struct NumberStyle {
  enum class Kind { kNumber, kDate, kTime, kDuration, kCode };

  static NumberStyle BuiltIn(uint64_t id);
  // From a format such as yyyy-mm-dd.
  static NumberStyle Parse(std::string_view format);

  Kind kind = Kind::kNumber;
  size_t digits = 0;  // A kCode has leading zeros up to this many.
};

// Dates count days from the start of this year.
enum class DateSystem { k1900, k1904 };

// An integer with all its digits, or the shortest spelling of any other number.
std::string SpellStoredNumber(std::string_view stored);

// The number as ISO 8601 or a padded code. nullopt if the style leaves it a number.
std::optional<std::string> SpellStyledNumber(std::string_view stored, NumberStyle style,
                                             DateSystem dates);

// Appends `stored` with each escape such as _x000D_ made its character.
void AppendStoredText(std::string_view stored, std::string& out);

}  // namespace rowloom::format
