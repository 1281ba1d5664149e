#include "tag/tags.h"

#include <algorithm>
#include <string>
#include <vector>

#include "bitmap/dictionary_folder.h"
#include "rowloom/maintenance.h"
#include "rule/random_rules.h"
#include "rule/rule.h"
#include "support/status.h"
#include "tag/sample_table.h"

namespace rowloom::tag {
namespace {

using test::Must;

class TagsTest : public testing::Test {
 protected:
  Path DictionaryFolder() const { return database_.folder() / "ids"; }

  std::vector<RowId> Select(Tags& tags, const std::string& rule) const {
    const attribute::Plan plan = Must(attribute::Plan::Compile(rule, tags.feed().fields()));
    const auto state = Must(tags.At(plan.rule().fields, database_.position()));
    bitmap::Bitset ordinals(state->dictionary.size());
    EXPECT_OK(state->attributes.Evaluate(plan, {}, &ordinals));
    std::vector<RowId> ids;
    ordinals.ForEach([&](uint32_t ordinal) { ids.push_back(state->dictionary.id(ordinal)); });
    std::ranges::sort(ids);
    return ids;
  }

  const Database database_ = Must(Database::InMemory());
  test::SampleTable samples_{database_};
};

TEST_F(TagsTest, FollowedTagsEqualARebuild) {
  std::mt19937_64 random(1);
  const std::vector<test::Vocabulary> words = test::SampleVocabulary();
  const std::string filter = "small > 0";
  Tags on_call(samples_.view().feed(), DictionaryFolder(), /*background=*/false);
  Tags on_thread(samples_.view().feed(), DictionaryFolder(), /*background=*/true);
  Tags filtered(samples_.view({.filter = filter}).feed(), DictionaryFolder(), /*background=*/true);
  for (int round = 0; round < 400; ++round) {
    samples_.ChangeAtRandom(random);
    const std::string rule = test::MakeRule(random, words, round < 30 ? 0 : 3).text;
    const std::vector<RowId> expected = samples_.Matching(rule);
    Tags rebuilt(samples_.view().feed(), DictionaryFolder(), /*background=*/false);
    ASSERT_EQ(Select(rebuilt, rule), expected) << rule;
    ASSERT_EQ(Select(on_call, rule), expected) << rule;
    ASSERT_EQ(Select(on_thread, rule), expected) << rule;
    ASSERT_EQ(Select(filtered, rule), samples_.Matching(Concat(filter, " AND (", rule, ")")))
        << rule;
  }
}

TEST_F(TagsTest, TagsThatFallOffTheLogStartAgain) {
  const Retention nothing{.bytes = 0};
  ASSERT_OK(database_.OpenTable("samples", test::SampleType(), {.retention = nothing}));
  for (const RowId id : {1, 2, 3}) samples_.Put(id, 1);
  const Position since = database_.position();
  Tags tags(samples_.view().feed(), DictionaryFolder(), /*background=*/false);
  EXPECT_THAT(Select(tags, "small = 1"), testing::ElementsAre(1, 2, 3));
  ASSERT_OK(samples_.table().Delete(1));
  samples_.Put(2, 2);
  samples_.Put(4, 1);
  ASSERT_OK(Maintain(database_));
  ASSERT_TRUE(test::Fails(tags.feed().ReadChanges(since), absl::StatusCode::kOutOfRange));
  EXPECT_THAT(Select(tags, "small = 1"), testing::ElementsAre(3, 4));
  Tags unused(samples_.view().feed(), DictionaryFolder(), /*background=*/false);
  EXPECT_TRUE(Must(unused.MayHaveChanged(since, database_.position())));
}

TEST_F(TagsTest, OrdinalsStartAsTheStoredOnesAndNeverChange) {
  ASSERT_OK(bitmap::StoreDictionary(
      DictionaryFolder(), Must(bitmap::IdDictionary().Extended(std::vector<RowId>{9, 4}))));
  for (const RowId id : {4, 5}) samples_.Put(id, 1);
  Tags tags(samples_.view().feed(), DictionaryFolder(), /*background=*/false);
  EXPECT_THAT(Select(tags, "TRUE"), testing::ElementsAre(4, 5));
  ASSERT_OK(samples_.table().Delete(5));
  samples_.Put(1, 1);
  EXPECT_THAT(Select(tags, "small = 1"), testing::ElementsAre(1, 4));
  const bitmap::IdDictionary ids = Must(tags.At({}, {}))->dictionary;
  EXPECT_THAT((std::vector{ids.Find(9), ids.Find(4), ids.Find(5), ids.Find(1)}),
              testing::ElementsAre(0, 1, 2, 3));
}

TEST_F(TagsTest, OnlyItsOwnTablesWritesAreChanges) {
  test::SampleTable other(database_, "other");
  for (const bool has_tags : {false, true}) {
    Tags tags(samples_.view().feed(), DictionaryFolder(), /*background=*/false);
    if (has_tags) Select(tags, "TRUE");
    const Position since = database_.position();
    other.Put(1, has_tags ? 1 : 2);
    EXPECT_FALSE(Must(tags.MayHaveChanged(since, database_.position())));
    samples_.Put(1, has_tags ? 1 : 2);
    const Position now = database_.position();
    EXPECT_TRUE(Must(tags.MayHaveChanged(since, now)));
    EXPECT_TRUE(Must(tags.MayHaveChanged({.epoch = now.epoch + 1, .sequence = now.sequence}, now)));
  }
}

}  // namespace
}  // namespace rowloom::tag
