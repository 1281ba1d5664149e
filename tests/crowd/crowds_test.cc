#include "rowloom/crowds.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <thread>

#include "rowloom/import.h"
#include "rule/random_rules.h"
#include "support/files.h"
#include "support/status.h"
#include "tag/sample_table.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;
using test::SampleTable;
using testing::ElementsAre;

constexpr CrowdsOptions kOnCall{.background = false};
constexpr SaveOptions kLive{.live = true};

// Those of the ids that meet a condition, for a process that has only the published files.
std::vector<RowId> Published(const Path& folder, const std::string& text, std::vector<RowId> ids) {
  const Condition condition = Must(Must(Membership::Open(folder)).Compile(text));
  std::erase_if(ids, [&](RowId id) { return !Must(condition.Matches(id)); });
  return ids;
}

std::set<Path> FilesIn(const Path& folder) {
  return {std::filesystem::recursive_directory_iterator(folder), {}};
}

class CrowdsTest : public testing::Test {
 protected:
  CrowdsTest() {
    for (RowId id = 1; id <= 5; ++id) samples_.Put(id, id);
  }

  std::vector<RowId> Select(const std::string& rule) const {
    return Must(crowds_.Select(rule)).ToVector();
  }
  std::vector<RowId> Check(const std::string& condition) const {
    return Published(crowds_.published_folder(), condition, {1, 2, 3, 4, 5, 6, 7});
  }
  CrowdInfo Info(const std::string& name) const {
    return Must(Must(Membership::Open(crowds_.published_folder())).Compile(name)).crowds().front();
  }

  const Database database_ = Must(Database::InMemory());
  SampleTable samples_{database_};
  const Crowds crowds_ = Must(Crowds::Open(samples_.view(), kOnCall));
};

TEST_F(CrowdsTest, ASelectionShowsEveryEarlierWrite) {
  EXPECT_THAT(Select("small < 3"), ElementsAre(1, 2));
  samples_.Put(INT64_MIN, 0);
  ASSERT_OK(samples_.table().Delete(2));
  EXPECT_THAT(Must(crowds_.Select("small < 3", {.at_least = Position{}})).ToVector(),
              ElementsAre(1, 2));
  EXPECT_THAT(Select("small < 3"), ElementsAre(INT64_MIN, 1));
  EXPECT_EQ(Must(crowds_.Count("id > 3")), 2);
  EXPECT_TRUE(Fails(crowds_.Count("TRUE", {.at_least = Position{.epoch = 1, .sequence = 1}}),
                    StatusCode::kFailedPrecondition));
}

TEST_F(CrowdsTest, ASavedCrowdStaysAsItWas) {
  const CrowdInfo info = Must(crowds_.Save("low", "small < 3"));
  EXPECT_EQ(info.size, 2);
  EXPECT_EQ(info.position, database_.position());
  samples_.Put(6, 0);
  ASSERT_OK(samples_.table().Delete(1));
  ASSERT_OK(crowds_.CatchUp());
  EXPECT_THAT(Check("low"), ElementsAre(1, 2));
  EXPECT_THAT(Must(crowds_.Members("low")).ToVector(), ElementsAre(1, 2));
  EXPECT_THAT(Select("crowd('low')"), ElementsAre(2));
  EXPECT_THAT(Select("small < 4 EXCEPT crowd('low')"), ElementsAre(3, 6));
}

TEST_F(CrowdsTest, VersionsKeepTheRolloutAndTheNewestFiveStay) {
  ASSERT_OK(crowds_.Save("c", "TRUE", {.rollout_percent = 0}));
  EXPECT_THAT(Check("c"), ElementsAre());
  EXPECT_EQ(Must(crowds_.Count("crowd('c')")), 5);
  ASSERT_OK(crowds_.Save("c", "TRUE", {.rollout_percent = 0.07}));
  for (uint64_t version = 3; version <= 7; ++version) {
    const CrowdInfo info = Must(crowds_.Save("c", Concat("crowd('c') EXCEPT id = ", version)));
    EXPECT_EQ(info.version, version);
    EXPECT_EQ(info.rollout_percent, 0.07);
  }
  EXPECT_THAT(Select("crowd('c')"), ElementsAre(1, 2));
  EXPECT_THAT(Must(ListFolder(crowds_.published_folder() / "named" / "c")),
              ElementsAre("CURRENT", "rowloom.lock", "v3", "v4", "v5", "v6", "v7"));
}

TEST_F(CrowdsTest, ANumberAlsoNamesACrowdButANameComesFirst) {
  for (uint64_t n = 1; n <= 11; ++n) {
    EXPECT_EQ(Must(crowds_.Save(Concat("人群", n), Concat("small = ", n))).number, n);
  }
  EXPECT_EQ(Must(crowds_.Save("人群2", "small = 2")).number, 2);
  EXPECT_THAT(Check("tag_2 == 1 || tag_5"), ElementsAre(2, 5));
  ASSERT_OK(crowds_.Save("tag_2", "small = 3"));
  EXPECT_THAT(Check("tag_2"), ElementsAre(3));
}

TEST_F(CrowdsTest, ARefusedSaveChangesNothing) {
  ASSERT_OK(crowds_.Save("a", "small = 1", kLive));
  ASSERT_OK(crowds_.Save("b", "crowd('a')", kLive));
  const std::set<Path> before = FilesIn(crowds_.published_folder());
  constexpr StatusCode kInvalid = StatusCode::kInvalidArgument;
  EXPECT_TRUE(Fails(crowds_.Save("a", "small = 1 AND"), kInvalid, "column 14"));
  EXPECT_TRUE(Fails(crowds_.Save("c", "smal = 1"), kInvalid, "did you mean 'small'?"));
  for (const char* name : {"nobody", "", "..", "../named/a"}) {
    EXPECT_TRUE(Fails(crowds_.Save("c", Concat("NOT crowd('", name, "')")), StatusCode::kNotFound,
                      "column 11"));
  }
  for (const std::string& name :
       std::vector<std::string>{"", "../c", "a b", "1st", "true", std::string(201, 'c')}) {
    EXPECT_TRUE(Fails(crowds_.Save(name, "TRUE"), kInvalid, "cannot be the name"));
  }
  for (const double percent : {-1.0, 100.01, 0.005, std::nan("")}) {
    EXPECT_TRUE(
        Fails(crowds_.Save("c", "TRUE", {.rollout_percent = percent}), kInvalid, "rollout"));
  }
  EXPECT_TRUE(Fails(crowds_.Save("a", "crowd('b')", kLive), StatusCode::kFailedPrecondition,
                    "itself, through 'b'"));
  EXPECT_EQ(FilesIn(crowds_.published_folder()), before);
}

TEST_F(CrowdsTest, ACrowdOfAnotherTableCrossesByItsIds) {
  SampleTable other(database_, "other");
  for (const RowId id : {-8, 4, 6}) other.Put(id, 0);
  ASSERT_OK(Must(Crowds::Open(other.view(), kOnCall)).Save("others", "small = 0", kLive));
  ASSERT_OK(crowds_.Save("both", "crowd('others')", kLive));
  EXPECT_THAT(Check("both"), ElementsAre(4));
  samples_.Put(6, 6);
  other.Put(1, 0);
  ASSERT_OK(crowds_.CatchUp());
  EXPECT_THAT(Check("both && others"), ElementsAre(1, 4, 6));
}

TEST_F(CrowdsTest, ALiveCrowdKeepsItsVersionAndStopsWhenSavedWithout) {
  ASSERT_OK(crowds_.Save("low", "small < 3", kLive));
  // One leaves and one enters, so the size alone does not show the change.
  for (const RowId id : {6, 7}) {
    samples_.Put(id - 5, 9);
    samples_.Put(id, 0);
    ASSERT_OK(crowds_.CatchUp());
  }
  EXPECT_THAT(Check("low"), ElementsAre(6, 7));
  EXPECT_EQ(Info("low").version, 1);
  const Position published = Info("low").position;
  samples_.Put(5, 8);
  ASSERT_OK(crowds_.CatchUp());
  EXPECT_EQ(Info("low").position, published);

  ASSERT_OK(crowds_.Save("low", "small < 3"));
  samples_.Put(1, 0);
  ASSERT_OK(crowds_.CatchUp());
  EXPECT_THAT(Check("low"), ElementsAre(6, 7));
}

TEST_F(CrowdsTest, ALiveCrowdFollowsItsOwnViewAndItsInputs) {
  ASSERT_OK(crowds_.Save("banned", "small = 3"));
  ASSERT_OK(Must(Crowds::Open(samples_.view({.filter = "small > 1"}), kOnCall))
                .Save("c", "small < 5 EXCEPT crowd('banned')", kLive));
  ASSERT_OK(crowds_.Save("banned", "small = 4"));
  EXPECT_THAT(Select("crowd('c')"), ElementsAre(2, 3));
  EXPECT_THAT(Check("c"), ElementsAre(2, 3));
}

TEST_F(CrowdsTest, ALiveCrowdMayNameAFieldThatThisViewPredates) {
  const auto import = [&](const std::string& lines) {
    std::istringstream input(lines);
    EXPECT_OK(ImportStream(database_, "grown", input));
    return Must(Crowds::Open(Must(ViewHandle::Open(Must(database_.OpenTable("grown")))), kOnCall));
  };
  const Crowds early = import(R"({"id":1,"a":1})");
  ASSERT_OK(import(R"({"id":2,"b":1})").Save("c", "b = 1", kLive));
  import(R"({"id":3,"b":1})");
  ASSERT_OK(early.CatchUp());
  EXPECT_THAT(Check("c"), ElementsAre(2, 3));
}

TEST_F(CrowdsTest, TheBackgroundThreadRepublishes) {
  const Crowds following =
      Must(Crowds::Open(samples_.view(), {.live_interval = absl::Milliseconds(1)}));
  ASSERT_OK(following.Save("low", "small < 2", kLive));
  samples_.Put(7, 0);
  while (Check("low").size() < 2 && following.live_status().ok()) std::this_thread::yield();
  EXPECT_THAT(Check("low"), ElementsAre(1, 7));
}

TEST_F(CrowdsTest, DamageIsDataLossUntilTheCrowdIsSavedAgain) {
  ASSERT_OK(crowds_.Save("a", "small < 3", kLive));
  ASSERT_OK(crowds_.Save("b", "small < 3", kLive));
  test::FlipByte(crowds_.published_folder() / "named/a/v1/members", 0);
  samples_.Put(6, 0);
  EXPECT_TRUE(Fails(crowds_.Count("crowd('a')"), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(crowds_.Members("a"), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(crowds_.CatchUp(), StatusCode::kDataLoss));
  EXPECT_THAT(Check("b"), ElementsAre(1, 2, 6));
  ASSERT_OK(crowds_.Save("a", "small < 3"));
  EXPECT_THAT(Check("a"), ElementsAre(1, 2, 6));
}

TEST_F(CrowdsTest, ASaveThatCannotStoreItsIdsPublishesNothing) {
  ASSERT_OK(crowds_.Save("c", "small = 1"));
  const Path dictionaries = crowds_.published_folder() / "dictionaries";
  const Path state = dictionaries / Must(ListFolder(dictionaries)).front() / "CURRENT";
  samples_.Put(7, 1);
  test::FlipByte(state, 0);
  EXPECT_TRUE(Fails(crowds_.Save("c", "small = 1"), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(crowds_.Save("d", "small = 1"), StatusCode::kDataLoss));
  test::FlipByte(state, 0);
  EXPECT_THAT(Check("c"), ElementsAre(1));
  EXPECT_TRUE(Fails(crowds_.Members("d"), StatusCode::kNotFound));
}

TEST_F(CrowdsTest, LiveCrowdsEqualAFreshSelectionAfterRandomChanges) {
  std::mt19937_64 random(1);
  const std::vector<test::Vocabulary> words = test::SampleVocabulary();
  // It meets new ids in another order than crowds_ does, and races it to republish.
  const Crowds rival =
      Must(Crowds::Open(samples_.view(), {.live_interval = absl::Milliseconds(1)}));
  std::string a;
  std::string b;
  for (int round = 0; round < 150; ++round) {
    const Crowds& crowds = random() % 2 == 0 ? crowds_ : rival;
    if (round % 15 == 0) {
      ASSERT_OK(crowds.Save("a", a = test::MakeRule(random, words).text, kLive));
    }
    if (round % 25 == 0) {
      b = test::MakeRule(random, words).text;
      ASSERT_OK(crowds.Save("b", b + " EXCEPT crowd('a')", kLive));
    }
    samples_.ChangeAtRandom(random);
    if (round % 3 == 0) continue;
    const std::vector<RowId> expected = samples_.Matching(Concat(b, " EXCEPT ", a));
    ASSERT_OK(crowds.CatchUp());
    ASSERT_EQ(Published(crowds.published_folder(), "b", samples_.Matching("TRUE")), expected);
    ASSERT_EQ(Must(crowds.Members("a")).ToVector(), samples_.Matching(a));
    ASSERT_EQ(Must(crowds.Members("b")).ToVector(), expected);
    ASSERT_EQ(Must(crowds.Select("crowd('b')")).ToVector(), expected);
  }
  EXPECT_OK(rival.live_status());
}

TEST_F(CrowdsTest, ThreadsThatSaveAtOnceGetDistinctVersions) {
  const auto save = [&](RowId own) {
    for (int i = 0; i < 5; ++i)
      EXPECT_EQ(Must(crowds_.Save("c", Concat("small <= ", own))).size, own);
  };
  {
    const std::jthread threads[] = {std::jthread(save, 1), std::jthread(save, 2),
                                    std::jthread(save, 3)};
  }
  EXPECT_EQ(Info("c").version, 15);
}

TEST(Crowds, SurviveReopeningAndCatchUpWithWhatNobodyFollowed) {
  const TempFolder temp = test::NewTempFolder();
  const Path folder = temp.path() / "db";
  const std::vector<RowId> ids = {-7, 3, 1LL << 40, (1LL << 40) + 3};
  {
    SampleTable samples(Must(Database::Open(folder)));
    const Crowds crowds = Must(Crowds::Open(samples.view()));
    EXPECT_EQ(Must(crowds.Save("empty", "TRUE")).size, 0);
    for (const RowId id : {ids[1], ids[2]}) samples.Put(id, 1);
    ASSERT_OK(crowds.Save("fixed", "small = 1"));
    ASSERT_OK(crowds.Save("live", "small = 1", kLive));
  }
  const Path published = Membership::FolderOf(folder);
  EXPECT_THAT(Published(published, "fixed && live && !empty", ids), ElementsAre(ids[1], ids[2]));

  const Database database = Must(Database::Open(folder));
  SampleTable samples(database);
  samples.Put(ids[0], 1);
  samples.Put(ids[1], 2);
  ASSERT_OK(Crowds::CatchUp(database, std::vector<std::string>{"live", "fixed"}));
  EXPECT_THAT(Published(published, "live", ids), ElementsAre(ids[0], ids[2]));
  EXPECT_THAT(Must(Must(Crowds::Open(samples.view())).Select("crowd('fixed')")).ToVector(),
              ElementsAre(ids[1], ids[2]));
}

}  // namespace
}  // namespace rowloom
