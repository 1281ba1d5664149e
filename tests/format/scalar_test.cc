#include "format/scalar.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <random>

#include "format/json_text.h"

namespace rowloom::format {
namespace {

Value Parse(std::string_view text) { return ParseScalar(text, DecimalMark::kPoint).value; }

TEST(Scalar, ReadsNumbersAndBooleans) {
  EXPECT_EQ(Parse("0"), Value(int64_t{0}));
  EXPECT_EQ(Parse("-9223372036854775808"), Value(INT64_MIN));
  EXPECT_EQ(Parse("9007199254740993"), Value(int64_t{9007199254740993}));
  EXPECT_EQ(Parse("18446744073709551615"), Value(UINT64_MAX));
  EXPECT_EQ(Parse("1.50"), Value(1.5));
  EXPECT_EQ(Parse("-.5"), Value(-0.5));
  EXPECT_EQ(Parse("1e-05"), Value(1e-5));
  EXPECT_EQ(Parse("6.03183E+18"), Value(6.03183e18));
  EXPECT_EQ(Parse("TRUE"), Value(true));
  EXPECT_EQ(Parse("false"), Value(false));
  EXPECT_EQ(ParseScalar("-4,25", DecimalMark::kPointOrComma).value, Value(-4.25));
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
                                      "nan",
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
    std::string shortest;
    AppendJsonReal(value, shortest);
    ASSERT_EQ(Parse(shortest), Value(value)) << shortest;
    std::array<char, 40> fixed_width;
    std::snprintf(fixed_width.data(), fixed_width.size(), "%.18e", value);
    ASSERT_EQ(Parse(fixed_width.data()), Value(value)) << fixed_width.data();
  }
}

}  // namespace
}  // namespace rowloom::format
