#include "rule/rule.h"

#include <string>
#include <utility>
#include <vector>

#include "record/field_codec.h"
#include "rule/random_rules.h"
#include "rule/row_filter.h"
#include "rule/sqlite_oracle.h"
#include "support/status.h"

namespace rowloom::rule {
namespace {

using test::Fails;
using test::Must;
using test::SampleType;
using namespace std::string_view_literals;

constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;

std::vector<const Field*> Fields() { return test::FieldsOf(SampleType()); }

// Whether the rule is true of a row that has only these values of one field.
bool Holds(std::string_view rule, std::string_view field, const std::vector<Value>& values) {
  std::string wire;
  if (!values.empty()) {
    EXPECT_OK(record::FieldCodec(*Must(SampleType().FindField(field))).Append(values, wire));
  }
  return Must(Must(RowFilter::Compile(rule, Fields())).Matches(wire));
}

TEST(Rule, RandomRulesGiveSqlitesAnswers) {
  std::mt19937_64 random(1);
  const std::vector<test::Vocabulary> words = test::SampleVocabulary(/*for_sqlite=*/true);
  test::SqliteOracle sqlite(words);
  std::vector<std::string> rows(400);
  for (RowId id = 0; id < std::ssize(rows); ++id)
    sqlite.Add(id, rows[id] = test::RandomRow(random));
  int telling = 0;
  for (int round = 0; round < 4000; ++round) {
    const test::RandomRule rule = test::MakeRule(random, words, round % 4);
    RowFilter filter = Must(RowFilter::Compile(rule.text, Fields()));
    std::vector<RowId> found;
    for (RowId id = 0; id < std::ssize(rows); ++id) {
      if (Must(filter.Matches(rows[id]))) found.push_back(id);
    }
    ASSERT_EQ(found, sqlite.Select(rule.sql)) << rule.text;
    telling += !found.empty() && found.size() < rows.size() ? 1 : 0;
  }
  EXPECT_GT(telling, 2500);
}

TEST(Rule, AMissingValueMatchesNeitherATestNorItsNegation) {
  EXPECT_FALSE(Holds("i32 < 18", "i32", {}));
  EXPECT_FALSE(Holds("NOT (i32 < 18)", "i32", {}));
  EXPECT_TRUE(Holds("TRUE EXCEPT i32 < 18", "i32", {}));
  EXPECT_TRUE(Holds("flag IS NOT TRUE", "flag", {}));
  EXPECT_FALSE(Holds("i32 IS NULL", "i32", {int64_t{0}}));
  EXPECT_FALSE(Holds("label IS NULL", "label", {""sv}));
  EXPECT_TRUE(Holds("reals IS NULL", "reals", {double{NAN}}));
}

TEST(Rule, KindsThatSqliteLacks) {
  EXPECT_TRUE(Holds("u64 = 18446744073709551615", "u64", {UINT64_MAX}));
  EXPECT_FALSE(Holds("u64 = 18446744073709551614 OR u64 = -1", "u64", {UINT64_MAX}));
  EXPECT_TRUE(Holds("i64 > -9223372036854775809", "i64", {INT64_MIN}));
  EXPECT_TRUE(Holds("real32 = 0.1", "real32", {double{0.1F}}));
  EXPECT_TRUE(Holds("color = 'RED' AND color LIKE 'R%'", "color", {"RED"sv}));
  EXPECT_TRUE(Holds("raw > 'z'", "raw", {"\xff"sv}));
}

TEST(Rule, ARepeatedFieldMatchesWhenAnyElementDoes) {
  const std::vector<Value> values = {int64_t{1}, int64_t{9}};
  EXPECT_TRUE(Holds("numbers > 5 AND numbers < 3", "numbers", values));
  EXPECT_FALSE(Holds("numbers BETWEEN 3 AND 5", "numbers", values));
  EXPECT_TRUE(Holds("numbers != 1", "numbers", values));
  EXPECT_FALSE(Holds("numbers NOT IN (1)", "numbers", values));
}

TEST(Rule, OtherSpellings) {
  EXPECT_TRUE(Holds("1 = 1 and 3 < \"i32\" and i32 == +4", "i32", {int64_t{4}}));
  EXPECT_TRUE(Holds("flag", "flag", {true}));
  EXPECT_TRUE(Holds("label >= DATE '2024-01-31'", "label", {"2024-02-01"sv}));
  EXPECT_TRUE(Holds("label LIKE '50!%' ESCAPE '!'", "label", {"50%"sv}));
  EXPECT_FALSE(Holds("label LIKE '50!%' ESCAPE '!'", "label", {"500"sv}));
  EXPECT_FALSE(Holds("TRUE OR FALSE EXCEPT FALSE OR TRUE", "i32", {}));
  EXPECT_TRUE(Holds("i32 NOT IN ()", "i32", {}));
}

TEST(Rule, AMalformedRuleNamesThePlace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" ", "the rule is empty"},
      {"i32 <", "column 6, at the end, after 'i32 <': expected a value"},
      {"i32 > 1 AND AND flag", "column 13, near 'AND flag': expected a field"},
      {"flag\nOR lable = 'x'", "line 2, column 4"},
      {"lable = 'x'", "did you mean 'label'?"},
      {"label = '舞台' x", "column 14, near 'x': expected AND, OR or EXCEPT"},
      {"label = 'open", "column 9"},
      {"label = Oslo", "text goes in 'single quotes'"},
      {"label = ‘Oslo’", "plain ASCII form"},
      {"label = 5", "'label' holds text"},
      {"i32 = '5'", "'i32' holds integers"},
      {"i32 LIKE '5%'", "LIKE needs text"},
      {"i32 IN (1 2)", "expected ',' or ')'"},
      {"i32 = 12abc", "this is not a number"},
      {"(flag", "expected ')'"},
      {"flag)", "never opened"},
      {"color = 'BLUE'", "column 9"},
      {"color < 'RED'", "has no order"},
      {"label > DATE '2023-02-29'", "a day of the calendar"},
      {"crowd(fans)", "the crowd's name in 'single quotes'"},
      {"label = '\xff'", "not UTF-8"},
      {std::string(kMaxNesting + 1, '('), "nest more than 200 deep"},
      {std::string(kMaxTextBytes + 1, ' '), "the limit is"},
  };
  for (const auto& [rule, message] : cases) {
    EXPECT_TRUE(Fails(ParseRule(rule, Fields()), kInvalid, message));
  }
  std::string long_rule = "flag";
  for (int i = 0; i < kMaxTests; ++i) long_rule += " OR flag";
  EXPECT_TRUE(Fails(ParseRule(long_rule, Fields()), kInvalid, "more than 10000 tests"));
  EXPECT_TRUE(Fails(ParseFilter("crowd('fans')", Fields()), kInvalid, "not in a filter"));
}

TEST(Rule, AMangledRuleIsParsedOrRefused) {
  std::mt19937_64 random(2);
  const std::vector<test::Vocabulary> words = test::SampleVocabulary();
  const std::string row = test::RandomRow(random);
  for (int round = 0; round < 20'000; ++round) {
    std::string text = test::MakeRule(random, words, 2).text;
    const size_t at = random() % text.size();
    text.erase(at, 1 + random() % 6);
    absl::StatusOr<RowFilter> filter = RowFilter::Compile(text, Fields());
    if (filter.ok()) {
      ASSERT_OK(filter->Matches(row)) << text;
    } else {
      ASSERT_TRUE(Fails(filter, kInvalid, "rule")) << text;
    }
  }
}

TEST(Condition, AMalformedConditionNamesThePlace) {
  EXPECT_TRUE(Fails(ParseCondition("a == 1 &&"), kInvalid, "condition, column 10"));
  EXPECT_TRUE(Fails(ParseCondition("a == 2"), kInvalid, "1 for a member"));
  EXPECT_TRUE(Fails(ParseCondition("a = 1"), kInvalid, "expected ==, !=, && or ||"));
  EXPECT_TRUE(Fails(ParseCondition("a AND b"), kInvalid, "column 3"));
}

}  // namespace
}  // namespace rowloom::rule
