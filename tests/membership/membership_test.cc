#include "rowloom/membership.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "bitmap/dictionary_folder.h"
#include "membership/published_folder.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom::membership {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

std::vector<RowId> Ids(size_t count, RowId first = 0, RowId step = 1) {
  std::vector<RowId> ids(count);
  for (size_t i = 0; i < count; ++i) ids[i] = first + static_cast<RowId>(i) * step;
  return ids;
}

class MembershipTest : public testing::Test {
 protected:
  MembershipTest() { EXPECT_OK(CreateFolders(folder_.NamedPath())); }

  bitmap::StoredDictionary AddRows(const std::vector<RowId>& ids, uint64_t table = 1) const {
    return Must(bitmap::StoreDictionary(folder_.DictionaryPath(table),
                                        Must(bitmap::IdDictionary().Extended(ids))));
  }

  void Publish(const std::string& name, const std::vector<RowId>& ids,
               uint32_t buckets = Rollout::kBuckets, uint64_t table = 1) const {
    const bitmap::StoredDictionary dictionary = AddRows(ids, table);
    bitmap::Bitset members(dictionary.ids.size());
    for (const RowId id : ids) members.Set(dictionary.ids.Find(id));
    VersionedFolder::Draft draft = Must(folder_.Versions(name).StartDraft());
    ASSERT_OK(CrowdFile::Write(PublishedFolder::FilePath(draft.path()),
                               {.name = name,
                                .version = draft.previous().current + 1,
                                .stamp = RandomIdentity(),
                                .dictionary = dictionary.identity,
                                .origin = {.view = {.table_identity = table}}},
                               members));
    ASSERT_OK(std::move(draft).Publish(1, Settings{1, buckets}.Serialize()));
  }

  Membership Open(absl::Duration reload_interval = absl::InfiniteDuration()) const {
    return Must(Membership::Open(temp_.path(), {.reload_interval = reload_interval}));
  }

  // Also checks that single and batched checks agree.
  std::vector<RowId> Matching(const std::string& text, const std::vector<RowId>& ids) const {
    const Condition condition = Must(Open().Compile(text));
    const std::vector<bool> batch = Must(condition.Matches(ids));
    std::vector<bool> singly;
    std::vector<RowId> matching;
    for (const RowId id : ids) {
      singly.push_back(Must(condition.Matches(id)));
      if (singly.back()) matching.push_back(id);
    }
    EXPECT_EQ(batch, singly) << text;
    return matching;
  }

  const TempFolder temp_ = test::NewTempFolder();
  const PublishedFolder folder_{temp_.path()};
};

struct RandomCondition {
  std::string text;
  std::function<bool(RowId)> holds;
};

RandomCondition MakeCondition(std::mt19937_64& random, const std::vector<std::set<RowId>>& crowds,
                              int depth) {
  if (depth == 0) {
    const size_t crowd = random() % crowds.size();
    const size_t other = random() % crowds.size();
    const auto in = [&crowds, crowd](RowId id) { return crowds[crowd].contains(id); };
    switch (random() % 7) {
      case 0: return {Concat("c", crowd), in};
      case 1: return {Concat("c", crowd, " == 1"), in};
      case 2: return {Concat("false != c", crowd), in};
      case 3: return {Concat("c", crowd, " == 0"), std::not_fn(in)};
      case 4: return {Concat("!c", crowd), std::not_fn(in)};
      case 5: return {other % 2 == 0 ? "true" : "1 == 2", [=](RowId) { return other % 2 == 0; }};
      default:
        return {Concat("c", crowd, " == c", other),
                [&crowds, in, other](RowId id) { return in(id) == crowds[other].contains(id); }};
    }
  }
  const RandomCondition a = MakeCondition(random, crowds, depth - 1);
  const RandomCondition b = MakeCondition(random, crowds, depth - 1);
  const RandomCondition c = MakeCondition(random, crowds, 0);
  if (random() % 2 == 0) {
    return {Concat("(", a.text, " || ", b.text, " && ", c.text, ")"),
            [=](RowId id) { return a.holds(id) || (b.holds(id) && c.holds(id)); }};
  }
  return {Concat("!(", a.text, " && ", b.text, ")"),
          [=](RowId id) { return !(a.holds(id) && b.holds(id)); }};
}

TEST_F(MembershipTest, RandomConditionsAgreeWithSets) {
  std::mt19937_64 random(1);
  // Dense, sparse and empty crowds, of two tables that grow from one crowd to the next.
  std::vector<std::set<RowId>> crowds(10);
  for (size_t i = 0; i < crowds.size(); ++i) {
    const std::vector<RowId> rows = Ids(1000 + 100 * i, -(500LL << 32), 1LL << (32 + i % 2));
    AddRows(rows, 1 + i % 2);
    for (const RowId id : rows) {
      if (i > 0 && random() % (i % 3 == 0 ? 150 : 2) == 0) crowds[i].insert(id);
    }
    Publish(Concat("c", i), {crowds[i].begin(), crowds[i].end()}, Rollout::kBuckets, 1 + i % 2);
  }
  const std::vector<RowId> asked = Ids(2222, -(510LL << 32), 1LL << 32);
  for (int round = 0; round < 300; ++round) {
    const RandomCondition condition = MakeCondition(random, crowds, round % 4);
    std::vector<RowId> expected;
    std::ranges::copy_if(asked, std::back_inserter(expected), condition.holds);
    ASSERT_EQ(Matching(condition.text, asked), expected) << condition.text;
  }
}

TEST_F(MembershipTest, AnUnknownCrowdIsAnErrorWhereverItStands) {
  Publish("fans", {1});
  for (const char* condition : {"fanz == 0", "true || fanz", "fans && !fanz"}) {
    EXPECT_TRUE(Fails(Open().Compile(condition), StatusCode::kNotFound, "did you mean 'fans'?"));
  }
  EXPECT_TRUE(Fails(Open().Compile("tag_7 == 0"), StatusCode::kNotFound, "no crowd 'tag_7'"));
  EXPECT_TRUE(Fails(Membership::Open(temp_.path() / "elsewhere"), StatusCode::kNotFound));
}

TEST_F(MembershipTest, ARolloutIsEvenStickyAndIndependent) {
  // Consecutive ids, and ids whose low 22 bits are all the same, as a snowflake's may be.
  for (const RowId step : {1, 1 << 22}) {
    const std::vector<RowId> ids = Ids(40'000, RowId{1} << 60, step);
    std::vector<RowId> before;
    for (const uint32_t buckets : {0, 100, 1000, 5000, 10'000}) {
      Publish("a", ids, buckets);
      const std::vector<RowId> admitted = Matching("a", ids);
      const double share = buckets / 10'000.0;
      EXPECT_NEAR(admitted.size(), 40'000 * share, 4 * std::sqrt(40'000 * share * (1 - share)));
      EXPECT_TRUE(std::ranges::includes(admitted, before));
      EXPECT_EQ(Matching("a == 0", ids).size(), ids.size() - admitted.size());
      before = admitted;
    }
    Publish("a", ids, 5000);
    Publish("b", ids, 5000);
    EXPECT_NEAR(Matching("a && b", ids).size(), 10'000, 350);
  }
}

// The expected ids come from the formula in docs/crowds.md, computed by another program.
TEST_F(MembershipTest, TheRolloutHashNeverChanges) {
  const std::vector<RowId> ids = Ids(30, -10);
  Publish("young_fans", ids, 2500);
  EXPECT_THAT(Matching("young_fans", ids),
              testing::ElementsAre(-10, -3, 2, 4, 5, 8, 9, 11, 13, 15));
}

TEST_F(MembershipTest, ADamagedVersionIsRefusedAndTheOldOneKeepsServing) {
  Publish("fans", {1});
  const Membership membership = Open();
  const Condition condition = Must(membership.Compile("fans"));
  Publish("fans", {2});
  const Path file = PublishedFolder::FilePath(folder_.Versions("fans").VersionPath(2));
  test::FlipByte(file, 0);
  EXPECT_TRUE(Fails(membership.Reload(), StatusCode::kDataLoss, file.string()));
  EXPECT_TRUE(Fails(membership.reload_status(), StatusCode::kDataLoss));
  EXPECT_TRUE(Must(condition.Matches(1)));
  EXPECT_EQ(condition.crowds().front().version, 1);

  Publish("fans", {3});
  EXPECT_OK(membership.Reload());
  EXPECT_FALSE(Must(condition.Matches(1)));
  EXPECT_TRUE(Must(condition.Matches(3)));
}

TEST_F(MembershipTest, DamageToAnyFileIsDataLossOrHarmless) {
  const std::vector<RowId> ids = Ids(300, 5, 7);
  Publish("dense", ids);
  Publish("sparse", {ids[9]});
  int refused = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(temp_.path())) {
    for (uint64_t offset = 0; file.is_regular_file() && offset < file.file_size(); offset += 5) {
      test::FlipByte(file, offset);
      const absl::Status status = Open().Compile("dense && sparse").status();
      if (status.ok()) {  // It was padding.
        EXPECT_THAT(Matching("dense && sparse", ids), testing::ElementsAre(ids[9]));
      } else {
        EXPECT_TRUE(Fails(status, StatusCode::kDataLoss, file.path().string()));
        ++refused;
      }
      test::FlipByte(file, offset);
    }
  }
  EXPECT_GT(refused, 800);
}

TEST_F(MembershipTest, AMissingOrForeignFileIsDataLoss) {
  const auto file_of = [&](const char* name) {
    return PublishedFolder::FilePath(folder_.Versions(name).VersionPath(1));
  };
  for (const char* name : {"a", "b", "c"}) Publish(name, {1, 5});
  ASSERT_OK(Rename(file_of("a"), file_of("b")));
  EXPECT_TRUE(Fails(Open().Compile("a"), StatusCode::kDataLoss, "is missing"));
  EXPECT_TRUE(Fails(Open().Compile("b"), StatusCode::kDataLoss, "another crowd"));
  ASSERT_OK(RemoveAll(folder_.DictionaryPath(1)));
  EXPECT_TRUE(Fails(Open().Compile("c"), StatusCode::kDataLoss, "no longer holds"));
  AddRows({7, 8, 9});
  EXPECT_TRUE(Fails(Open().Compile("c"), StatusCode::kDataLoss, "no longer holds"));
}

TEST_F(MembershipTest, AConditionOutlivesItsMembershipAndStillReloads) {
  Publish("fans", {1});
  const Condition condition = Must(Open(absl::Milliseconds(1)).Compile("fans"));
  Publish("fans", {2});
  while (!Must(condition.Matches(2))) std::this_thread::yield();
  EXPECT_FALSE(Must(condition.Matches(1)));
}

TEST_F(MembershipTest, ReadersSeeWholeVersionsWhileTheySwitch) {
  // Each version has a different 10 of the ids, and most add them to the dictionary.
  const std::vector<RowId> all = Ids(1000, 0, 3);
  Publish("fans", Ids(10, 0, 3));
  const Membership membership = Open();
  const Condition condition = Must(membership.Compile("fans"));
  std::atomic<int> mixed = 0;
  const auto read = [&](std::stop_token stop) {
    while (!stop.stop_requested()) {
      const std::vector<bool> matches = Must(condition.Matches(all));
      if (std::accumulate(matches.begin(), matches.end(), 0) != 10) ++mixed;
      std::this_thread::yield();
    }
  };
  {
    const std::jthread readers[] = {std::jthread(read), std::jthread(read)};
    for (RowId version = 1; version < 100; ++version) {
      Publish("fans", Ids(10, 30 * version, 3));
      ASSERT_OK(membership.Reload());
      ASSERT_TRUE(Must(condition.Matches(30 * version)));
    }
  }
  EXPECT_EQ(mixed, 0);
}

}  // namespace
}  // namespace rowloom::membership
