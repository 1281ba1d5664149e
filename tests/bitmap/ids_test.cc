#include <algorithm>
#include <iterator>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "bitmap/dictionary_folder.h"
#include "bitmap/id_dictionary.h"
#include "rowloom/id_set.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom::bitmap {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

IdDictionary With(const IdDictionary& dictionary, const std::vector<RowId>& ids) {
  return Must(dictionary.Extended(ids));
}

std::vector<RowId> IdsOf(const IdDictionary& dictionary) {
  std::vector<RowId> ids(dictionary.size());
  for (uint32_t ordinal = 0; ordinal < ids.size(); ++ordinal) ids[ordinal] = dictionary.id(ordinal);
  return ids;
}

TEST(IdDictionary, AgreesWithAMapAsItGrows) {
  std::mt19937_64 random(1);
  std::map<RowId, uint32_t> model;
  std::vector<RowId> all;
  IdDictionary dictionary;
  for (int round = 0; round < 120; ++round) {
    // Consecutive ids, ids that differ only above bit 32, or scattered ones.
    const uint64_t step = round % 3 == 0 ? 1 : round % 3 == 1 ? uint64_t{1} << 32 : random();
    std::vector<RowId> added;
    for (uint64_t id = random(), n = random() % (round % 20 == 0 ? 3000 : 30); n > 0; --n) {
      id += step;
      if (model.emplace(id, model.size()).second) added.push_back(static_cast<RowId>(id));
    }
    const IdDictionary before = std::exchange(dictionary, With(dictionary, added));
    all.insert(all.end(), added.begin(), added.end());
    ASSERT_EQ(IdsOf(dictionary), all);
    ASSERT_TRUE(dictionary.StartsWith(before));
    ASSERT_LE(dictionary.segments().size(), 8);

    std::vector<RowId> asked = {INT64_MIN, -1, 0, INT64_MAX};
    for (int i = 0; i < 300; ++i) asked.push_back(all[random() % all.size()] ^ (i % 2));
    std::vector<uint32_t> ordinals(asked.size());
    dictionary.Find(asked, ordinals);
    for (size_t i = 0; i < asked.size(); ++i) {
      const uint32_t expected = model.contains(asked[i]) ? model[asked[i]] : kNoOrdinal;
      ASSERT_EQ(ordinals[i], expected);
      ASSERT_EQ(dictionary.Find(asked[i]), expected);
    }
  }
}

TEST(IdDictionary, TheEndsOfTheRangeAreNotConsecutive) {
  const IdDictionary ends = With({}, {INT64_MAX, INT64_MIN});
  EXPECT_THAT(IdsOf(ends), testing::ElementsAre(INT64_MAX, INT64_MIN));
  EXPECT_EQ(ends.Find(INT64_MIN), 1);
  EXPECT_EQ(With({}, {INT64_MAX - 1, INT64_MAX}).Find(INT64_MIN), kNoOrdinal);
}

TEST(IdDictionary, TakesAtMost16BytesAnId) {
  std::vector<RowId> ids(10'000);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = static_cast<RowId>(i << 22);
  EXPECT_LE(With({}, ids).segments().front().file().size(), 16 * ids.size());
}

TEST(IdDictionary, TranslatesWhereTwoHaveDiverged) {
  const IdDictionary common = With({}, {10, 20, 30});
  const IdDictionary one = With(common, {40, 50, 60});
  const IdDictionary other = With(common, {60, 70, 40});
  EXPECT_FALSE(one.StartsWith(other));
  EXPECT_THAT(one.Translate(Bitset(6, true), other).ToVector(),
              testing::ElementsAre(0, 1, 2, 3, 5));
  EXPECT_THAT(IdsOf(Must(one.Including(other))), testing::ElementsAre(10, 20, 30, 40, 50, 60, 70));
}

TEST(DictionaryFolder, OnlyEverAppends) {
  const TempFolder temp = test::NewTempFolder();
  const Path folder = temp.path() / "ids";
  EXPECT_TRUE(Fails(LoadDictionary(folder), StatusCode::kNotFound));
  const StoredDictionary first = Must(StoreDictionary(folder, With({}, {7, -3, 900, 5, 1})));
  ASSERT_OK(StoreDictionary(folder, With(first.ids, {11})));
  ASSERT_OK(StoreDictionary(folder, With({}, {12, 11, 7})));
  const StoredDictionary loaded = Must(LoadDictionary(folder));
  EXPECT_EQ(loaded.identity, first.identity);
  EXPECT_THAT(IdsOf(loaded.ids), testing::ElementsAre(7, -3, 900, 5, 1, 11, 12));
}

TEST(DictionaryFolder, DamageIsDataLoss) {
  const TempFolder temp = test::NewTempFolder();
  ASSERT_OK(StoreDictionary(temp.path(), With({}, {7, -3, 900})));
  const Path file = temp.path() / "v1" / Must(ListFolder(temp.path() / "v1")).front();
  for (uint64_t offset = 0; offset < 76; ++offset) {
    test::FlipByte(file, offset);
    EXPECT_TRUE(Fails(LoadDictionary(temp.path()), StatusCode::kDataLoss)) << offset;
    test::FlipByte(file, offset);
  }
  ASSERT_OK(LoadDictionary(temp.path()));
  ASSERT_OK(RemoveAll(file));
  EXPECT_TRUE(Fails(LoadDictionary(temp.path()), StatusCode::kDataLoss, "is missing"));
}

TEST(IdSet, AgreesWithTheStandardSetOperations) {
  std::mt19937_64 random(2);
  std::vector<IdSet> sets = {IdSet()};
  std::vector<std::vector<RowId>> models = {{}};
  for (int round = 0; round < 400; ++round) {
    const size_t a = random() % sets.size();
    const size_t b = random() % sets.size();
    std::vector<RowId> model;
    const auto out = std::back_inserter(model);
    switch (round % 4) {
      case 0: {
        std::vector<RowId> ids(random() % 300);
        for (RowId& id : ids) id = (static_cast<RowId>(random() % 400) - 200) << (round % 8 * 10);
        std::ranges::copy(std::set(ids.begin(), ids.end()), out);
        sets.push_back(Must(IdSet::Of(ids)));
        break;
      }
      case 1:
        std::ranges::set_union(models[a], models[b], out);
        sets.push_back(Must(sets[a].Union(sets[b])));
        break;
      case 2:
        std::ranges::set_intersection(models[a], models[b], out);
        sets.push_back(sets[a].Intersection(sets[b]));
        break;
      default:
        std::ranges::set_difference(models[a], models[b], out);
        sets.push_back(sets[a].Difference(sets[b]));
    }
    ASSERT_EQ(sets.back().ToVector(), model);
    ASSERT_EQ(sets.back().size(), model.size());
    for (const RowId id : models[a]) {
      ASSERT_EQ(sets.back().Contains(id), std::ranges::binary_search(model, id));
    }
    models.push_back(model);
  }
}

}  // namespace
}  // namespace rowloom::bitmap
