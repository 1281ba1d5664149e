// The block evaluator against its twin, the one-row evaluator.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "attribute/attributes.h"
#include "attribute/block.h"
#include "attribute/plan.h"
#include "record/field_codec.h"
#include "rule/random_rules.h"
#include "rule/row_filter.h"
#include "rule/rule.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom::attribute {
namespace {

using bitmap::Bitset;
using test::Must;

class AttributeTest : public testing::Test {
 protected:
  // Rows are drawn from a pool, so that the slow twin runs once for each row of the pool.
  AttributeTest() {
    for (std::string& wire : pool_) wire = test::RandomRow(random_);
  }

  std::string NextRule() { return test::MakeRule(random_, words_).text; }

  std::vector<bool> PoolAnswers(const std::string& rule) {
    rule::RowFilter filter = Must(rule::RowFilter::Compile(rule, fields_));
    std::vector<bool> answers(pool_.size());
    for (size_t i = 0; i < pool_.size(); ++i) answers[i] = Must(filter.Matches(pool_[i]));
    return answers;
  }

  // Each row's place in the pool: at random, with a long stretch of equal rows here and there.
  std::vector<size_t> AddRows(BlockBuilder& builder, uint32_t rows) {
    std::vector<size_t> drawn(rows);
    for (uint32_t row = 0; row < rows; ++row) {
      drawn[row] = row / 45'000 % 3 == 1 ? row / 9000 : random_() % pool_.size();
      EXPECT_OK(builder.Add(row, pool_[drawn[row]]));
    }
    return drawn;
  }

  Bitset RandomBits(size_t size) {
    Bitset bits(size);
    for (uint64_t& word : bits.words()) word = random_();
    bits.ClearPadding();
    return bits;
  }

  std::mt19937_64 random_{1};
  const std::vector<const Field*> fields_ = test::FieldsOf(test::SampleType());
  const std::vector<test::Vocabulary> words_ = test::SampleVocabulary();
  std::vector<std::string> pool_{1500};
};

TEST_F(AttributeTest, ABlockAnswersAsItsRowsDo) {
  for (const uint32_t rows : {0, 1, 64, 700, 5000, 65'536, 140'001}) {
    BlockBuilder builder(fields_);
    const std::vector<size_t> drawn = AddRows(builder, rows);
    const Block block = Must(std::move(builder).Build(rows));
    const Bitset live = RandomBits(rows);
    for (int round = 0; round < (rows < 700 ? 100 : 700); ++round) {
      const std::string rule = NextRule();
      const bool all_live = round % 2 == 0;
      const std::vector<bool> answers = PoolAnswers(rule);
      Bitset expected(rows);
      for (uint32_t row = 0; row < rows; ++row) {
        if (answers[drawn[row]] && (all_live || live.Test(row))) expected.Set(row);
      }
      const Plan plan = Must(Plan::Compile(rule, fields_));
      const RowBits within = all_live ? RowBits() : live.words();
      ASSERT_TRUE(Must(plan.Select(block, within)) == expected) << rows << " rows: " << rule;
      ASSERT_EQ(Must(plan.Count(block, within)), expected.Count()) << rows << " rows: " << rule;
    }
  }
}

TEST_F(AttributeTest, ManyDistinctValuesInNoOrder) {
  constexpr uint32_t kRows = 150'003;
  const Field& label = *Must(test::SampleType().FindField("label"));
  const Field& number = *Must(test::SampleType().FindField("i64"));
  BlockBuilder builder(fields_);
  std::vector<int64_t> values(kRows);
  for (uint32_t row = 0; row < kRows; ++row) {
    values[row] = static_cast<int64_t>(random_() % 90'000);
    std::string wire;
    ASSERT_OK(record::FieldCodec(number).Append(values[row], wire));
    const std::string text = Concat("a long common prefix ", 100'000 + values[row]);
    ASSERT_OK(record::FieldCodec(label).Append(std::string_view(text), wire));
    ASSERT_OK(builder.Add(row, wire));
  }
  const Block block = Must(std::move(builder).Build(kRows));
  for (uint32_t round = 0; round < 100; ++round) {
    const int64_t low = values[kRows - 1 - round];
    const int64_t high = low + static_cast<int64_t>(random_() % (1 << round % 17));
    Bitset expected(kRows);
    for (uint32_t row = 0; row < kRows; ++row) {
      if (low <= values[row] && values[row] <= high) expected.Set(row);
    }
    for (const std::string& rule : {Concat("i64 BETWEEN ", low, " AND ", high),
                                    Concat("label BETWEEN 'a long common prefix ", 100'000 + low,
                                           "' AND 'a long common prefix ", 100'000 + high, "'")}) {
      ASSERT_TRUE(Must(Must(Plan::Compile(rule, fields_)).Select(block)) == expected) << rule;
    }
  }
}

TEST_F(AttributeTest, UpdatesAnswerAsTheRowsNowAre) {
  Attributes attributes;
  std::map<uint32_t, size_t> model;
  uint32_t ordinals = 0;
  for (int round = 0; round < 300; ++round) {
    // Mostly small updates, which stack up as overlays until one is large enough to fold them.
    const size_t changes = round % 60 == 1 ? 3000 : random_() % (round % 7 == 0 ? 150 : 6);
    std::set<uint32_t> touched;
    for (size_t i = 0; i < changes; ++i) {
      touched.insert(ordinals == 0 || random_() % 2 == 0 ? ordinals++ : random_() % ordinals);
    }
    Attributes::Update update(fields_);
    for (const uint32_t ordinal : touched) {
      if (random_() % 5 == 0) {
        update.Delete(ordinal);
        model.erase(ordinal);
      } else {
        ASSERT_OK(update.Put(ordinal, pool_[model[ordinal] = random_() % pool_.size()]));
      }
    }
    attributes = Must(attributes.After(std::move(update), ordinals));

    const Bitset crowd = RandomBits(ordinals);
    const std::vector<const Bitset*> crowds = {&crowd};
    for (const bool except : {false, true}) {
      const std::string rule = NextRule();
      const std::vector<bool> answers = PoolAnswers(rule);
      Bitset expected(ordinals);
      for (const auto& [ordinal, drawn] : model) {
        const bool member = crowd.Test(ordinal);
        if (except ? !member && !answers[drawn] : member || answers[drawn]) expected.Set(ordinal);
      }
      const Plan plan(Must(
          rule::ParseRule((except ? "NOT crowd('c') EXCEPT " : "crowd('c') OR ") + rule, fields_)));
      Bitset found(ordinals, true);
      ASSERT_EQ(Must(attributes.Evaluate(plan, crowds, &found)), expected.Count()) << rule;
      ASSERT_TRUE(found == expected) << rule;
      ASSERT_EQ(Must(attributes.Evaluate(plan, crowds, nullptr)), expected.Count()) << rule;
    }
  }
}

TEST_F(AttributeTest, ADamagedFileGivesDataLossOrTheRightAnswer) {
  const TempFolder folder = test::NewTempFolder();
  const Path path = folder.path() / "block";
  BlockBuilder builder(fields_);
  AddRows(builder, 4000);
  CheckedFileWriter out(path, kAttributesFormat);
  const BlockBuilder::Extent extent = Must(std::move(builder).Write(4000, out));
  ASSERT_OK(out.Finish());

  const Plan plan = Must(Plan::Compile("i32 > 5 AND label LIKE 'a%' OR numbers = 2", fields_));
  const auto count = [&]() -> absl::StatusOr<uint64_t> {
    ASSIGN_OR_RETURN(const CheckedFile file, CheckedFile::Open(path, kAttributesFormat));
    ASSIGN_OR_RETURN(const Block block, Block::Open(Must(file.Slice(extent.offset, extent.size))));
    return plan.Count(block);
  };
  const uint64_t right = Must(count());
  int refused = 0;
  for (uint64_t offset = 0; offset < extent.size; offset += 1499) {
    test::FlipByte(path, offset);
    const absl::StatusOr<uint64_t> found = count();
    EXPECT_TRUE(found.ok() ? *found == right : absl::IsDataLoss(found.status())) << offset;
    refused += found.ok() ? 0 : 1;
    test::FlipByte(path, offset);
  }
  EXPECT_GT(refused, 10);
}

TEST_F(AttributeTest, AFieldThatWasNotStoredIsAnError) {
  const Block block = Must(BlockBuilder(std::span(fields_).first(2)).Build(10));
  EXPECT_TRUE(test::Fails(Must(Plan::Compile("i64 = 1", fields_)).Count(block),
                          absl::StatusCode::kFailedPrecondition, "'i64'"));
}

}  // namespace
}  // namespace rowloom::attribute
