#include "format/scalar.h"

#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <random>

#include "format/decimal.h"
#include "format/json_text.h"

namespace rowloom::format {
namespace {

Value Parse(std::string_view text) { return ParseScalar(text, Notation::kPlain).value; }

TEST(Scalar, ReadsNumbersAndBooleans) {
  EXPECT_EQ(Parse("0"), Value(int64_t{0}));
  EXPECT_EQ(Parse("-9223372036854775808"), Value(INT64_MIN));
  EXPECT_EQ(Parse("9007199254740993"), Value(int64_t{9007199254740993}));
  EXPECT_EQ(Parse("18446744073709551615"), Value(UINT64_MAX));
  EXPECT_EQ(Parse("1.50"), Value(1.5));
  EXPECT_EQ(Parse("-.5"), Value(-0.5));
  EXPECT_EQ(Parse("1e-05"), Value(1e-5));
  EXPECT_EQ(Parse("6.03183E+18"), Value(6.03183e18));
  EXPECT_EQ(Parse("\u22127"), Value(int64_t{-7}));
  EXPECT_EQ(Parse("-inf"), Value(-HUGE_VAL));
  EXPECT_EQ(Parse("TRUE"), Value(true));
  EXPECT_EQ(Parse("false"), Value(false));
  EXPECT_EQ(ParseScalar("-4,25", Notation::kEitherMark).value, Value(-4.25));
}

TEST(Scalar, KeepsAsTextWhatANumberWouldDamage) {
  for (const std::string_view text : {"007",
                                      "-01",
                                      "00.5",
                                      "+8613800138000",
                                      "12E3",
                                      "0x1F",
                                      "1_000",
                                      "1,5",
                                      "1.",
                                      "-",
                                      ".",
                                      "",
                                      "1.2.3",
                                      "2024-01-31",
                                      "1e+999",
                                      "1.5e",
                                      "nano",
                                      "18446744073709551616",
                                      "-9223372036854775809",
                                      "0.12345678901234567890123",
                                      "9007199254740993.0",
                                      "1234567890123456.71"}) {
    EXPECT_EQ(Parse(text), Value(text)) << text;
  }
}

TEST(Scalar, ReadsEveryDoubleAsProgramsPrintIt) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20000; ++i) {
    const double value =
        i < 2000 ? std::ldexp(1.0, i - 1000) : std::bit_cast<double>(random() >> 2);
    ByteBuffer shortest;
    AppendJsonReal(value, shortest);
    ASSERT_EQ(Parse(shortest.view()), Value(value)) << shortest.view();
    std::array<char, 40> fixed_width;
    std::snprintf(fixed_width.data(), fixed_width.size(), "%.18e", value);
    ASSERT_EQ(Parse(fixed_width.data()), Value(value)) << fixed_width.data();
  }
}

TEST(Scalar, ReadsFormattedNumbersOnRequest) {
  for (const std::string_view text : {"-1,234,567.5", "(1 234 567.50)", "1'234'567.5-",
                                      "\u22121\u00a0234\u00a0567.5", "－１２３４５６７．５"}) {
    EXPECT_EQ(ParseScalar(text, Notation::kFormattedPoint).value, Value(-1234567.5)) << text;
    EXPECT_EQ(Parse(text), Value(text));
  }
  EXPECT_EQ(ParseScalar("1.234.567,5", Notation::kFormattedComma).value, Value(1234567.5));
  EXPECT_EQ(ParseScalar("9.007.199.254.740.993", Notation::kFormattedComma).value,
            Value(int64_t{9007199254740993}));
  for (const std::string_view text : {"1,23,4", "1,234 567", "1,234,56", "0,123,456", "007", "()",
                                      "(-1)", "-1-", "-", "192.168.1.1", "10²"}) {
    EXPECT_FALSE(IsFormattedNumber(text)) << text;
  }
}

TEST(Decimal, KeepsTheSpellingAndAgreesWithTheFullParser) {
  std::mt19937_64 random(2);
  int parsed = 0;
  for (int i = 0; i < 200000; ++i) {
    std::string text(random() % 22, '0');
    for (char& c : text) c = "0001234567899"[random() % 13];
    if (random() % 2 == 0) text.insert(random() % (text.size() + 1), 1, ".....-e"[random() % 7]);
    if (random() % 2 == 0) text.insert(0, "-");
    const std::optional<Decimal> decimal = Decimal::Parse(text);
    if (!decimal) continue;
    ++parsed;
    ByteBuffer spelled;
    decimal->AppendTo(spelled);
    ASSERT_EQ(spelled.view(), text);
    ASSERT_EQ(Parse(text), decimal->places == 0 ? Value(decimal->digits) : decimal->ToDouble());
  }
  EXPECT_GT(parsed, 50000);
}

TEST(JsonReal, PrintsShortDecimalsAsTheStandardLibraryDoes) {
  std::mt19937_64 random(3);
  for (int i = 0; i < 100000; ++i) {
    const int64_t digits = static_cast<int64_t>(random()) >> (14 + random() % 50);
    const double value = Decimal{digits, static_cast<int>(random() % 9)}.ToDouble();
    ByteBuffer printed;
    AppendJsonReal(value, printed);
    ASSERT_EQ(Parse(printed.view()), Value(value));
    if (printed.view().find('e') != std::string_view::npos) continue;
    std::array<char, 40> fixed;
    const std::string shortest(
        fixed.data(),
        std::to_chars(fixed.begin(), fixed.end(), value, std::chars_format::fixed).ptr);
    ASSERT_EQ(printed.view(), shortest + (std::trunc(value) == value ? ".0" : ""));
  }
}

}  // namespace
}  // namespace rowloom::format
