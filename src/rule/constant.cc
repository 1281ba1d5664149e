#include "rule/constant.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "absl/strings/numbers.h"
#include "base/strings.h"

namespace rowloom::rule {
namespace {

constexpr __int128_t kHuge = __int128_t{1} << 100;

Exact ParseExact(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_of("eE"));

  // How many digits stand before the decimal point, once the exponent has moved it.
  double exponent = 0;
  if (digits.size() < text.size()) {
    std::ignore = absl::SimpleAtod(ToAbsl(text.substr(digits.size() + 1)), &exponent);
  }
  auto whole_digits = static_cast<int64_t>(std::min(digits.find('.'), digits.size())) +
                      static_cast<int64_t>(std::clamp(exponent, -1e9, 1e9));

  Exact number;
  for (const char digit : digits) {
    if (digit == '.') continue;
    if (whole_digits-- > 0) {
      number.floor = std::min(number.floor * 10 + (digit - '0'), kHuge);
    } else if (digit != '0') {
      number.fractional = true;
    }
  }
  for (; whole_digits > 0 && number.floor != 0 && number.floor < kHuge; --whole_digits) {
    number.floor = std::min(number.floor * 10, kHuge);
  }
  if (negative) number.floor = -number.floor - (number.fractional ? 1 : 0);
  return number;
}

Exact ExactOf(double real) {
  const double floor = std::floor(std::clamp(real, -0x1p101, 0x1p101));
  return {.floor = static_cast<__int128_t>(floor), .fractional = floor < real};
}

std::weak_ordering CompareReal(double real, const Constant& constant) {
  const double* other = std::get_if<double>(&constant);
  if (other == nullptr) return ExactOf(real) <=> std::get<Exact>(constant);
  if (real == *other) return std::weak_ordering::equivalent;
  return real < *other ? std::weak_ordering::less : std::weak_ordering::greater;
}

}  // namespace

Constant ParseNumber(std::string_view text, FieldKind kind) {
  if (kind != FieldKind::kFloat && kind != FieldKind::kDouble) return ParseExact(text);

  // Abseil rounds a number that is out of range to zero or infinity.
  double real = 0;
  std::ignore = absl::SimpleAtod(ToAbsl(text), &real);
  if (kind == FieldKind::kFloat) {
    const auto narrow = static_cast<float>(real);
    return std::isinf(narrow) || narrow == 0 ? real : narrow;
  }
  // As in SQL, an integer that no double can hold is not rounded.
  const bool is_integer = text.find_first_of(".eE") == std::string_view::npos;
  if (is_integer && std::abs(real) > 0x1p52 && std::abs(real) <= 0x1p63) return ParseExact(text);
  return real;
}

std::weak_ordering Compare(const Constant& a, const Constant& b) {
  if (const auto* text = std::get_if<std::string>(&a)) return *text <=> std::get<std::string>(b);
  if (const auto* real = std::get_if<double>(&a)) return CompareReal(*real, b);
  if (const auto* real = std::get_if<double>(&b)) return 0 <=> CompareReal(*real, a);
  return std::get<Exact>(a) <=> std::get<Exact>(b);
}

std::weak_ordering Compare(const Value& value, const Constant& constant) {
  return std::visit(
      [&]<typename T>(const T& held) -> std::weak_ordering {
        if constexpr (std::is_same_v<T, std::string_view>) {
          return held <=> std::string_view(std::get<std::string>(constant));
        } else if constexpr (std::is_same_v<T, double>) {
          return CompareReal(held, constant);
        } else {
          return Exact{.floor = held} <=> std::get<Exact>(constant);
        }
      },
      value);
}

}  // namespace rowloom::rule
