// The literals of a rule, and their exact order against a field's values.

#pragma once

#include <cmath>
#include <compare>
#include <string>
#include <string_view>
#include <variant>

#include "rowloom/record.h"

namespace rowloom::rule {

// A decimal number, kept as far as any 64-bit integer can tell it from its neighbours.
struct Exact {
  __int128_t floor = 0;     // Saturates far outside the 64-bit range.
  bool fractional = false;  // The number lies strictly between floor and floor + 1.

  friend auto operator<=>(const Exact&, const Exact&) = default;
};

// Booleans are Exact 0 and 1.
using Constant = std::variant<Exact, double, std::string>;

// Turns a number as the lexer found it, with an optional minus sign, into what a field of a
// numeric kind is compared with. For float and double fields that is the nearest value of their
// own type, so that a stored 0.1 equals 0.1.
Constant ParseNumber(std::string_view text, FieldKind kind);

// Orders two constants of the same field.
std::weak_ordering Compare(const Constant& a, const Constant& b);
// Orders a value, which is not NaN, against a constant of its field. Text is ordered by its bytes.
std::weak_ordering Compare(const Value& value, const Constant& constant);

// Rules treat NaN as a missing value.
inline bool IsNan(const Value& value) {
  const double* real = std::get_if<double>(&value);
  return real != nullptr && std::isnan(*real);
}

}  // namespace rowloom::rule
