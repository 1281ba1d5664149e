#include <random>

#include "support/files.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Commit;
using test::Fails;
using test::Must;
using test::StartLoad;
using test::Titled;
using test::Video;
using Titles = std::map<RowId, std::string>;

constexpr int kTitle = Video::kTitleFieldNumber;

std::string Counts(const LoadReport& r) {
  return Concat("+", r.added, " ~", r.changed, " =", r.unchanged, " -", r.deleted, " spared ",
                r.spared, " duplicates ", r.duplicates);
}

std::map<RowId, Video> Rows(const Titles& titles) {
  std::map<RowId, Video> rows;
  for (const auto& [id, title] : titles) rows[id] = Titled(title);
  return rows;
}

class BulkLoadTest : public testing::Test {
 protected:
  Titles Stored() const {
    Titles titles;
    EXPECT_OK(videos_.Scan([&](RowId id, const Video& row) { titles[id] = row.title(); }));
    return titles;
  }

  absl::StatusOr<LoadReport> Load(const Titles& titles, LoadOptions options = {}) const {
    return Commit(StartLoad(db_, "fs", Rows(titles), std::move(options)));
  }

  TempFolder folder_ = test::NewTempFolder();
  absl::Time now_ = absl::FromUnixSeconds(100);
  // Small enough that a load of a few thousand rows spills.
  Database db_ = Must(
      Database::Open(folder_.path(), {.memory_bytes = 1 << 16, .clock = [this] { return now_; }}));
  Table<Video> videos_ = test::OpenVideos(db_);
  Column<Video> fs_ = Must(videos_.column("fs"));
};

TEST_F(BulkLoadTest, TakesUnsortedInputBeyondMemoryAndTheLastDuplicateWins) {
  std::mt19937 random(1);
  Titles model;
  auto load = StartLoad(db_, "fs", {});
  for (int i = 0; i < 20000; ++i) {
    const RowId id = static_cast<RowId>(random() % 9000) - 4000;
    ASSERT_OK(load.Add(id, Titled(model[id] = Concat(i)).SerializeAsString()));
  }
  const LoadReport report = Must(Commit(std::move(load)));
  EXPECT_EQ(report.added, model.size());
  EXPECT_EQ(report.duplicates, 20000 - model.size());
  EXPECT_TRUE(Stored() == model);
  EXPECT_TRUE(Must(ListFolder(folder_.path() / "scratch")).empty());

  // A few rows of many, so that the load seeks.
  const auto [first, last] = std::pair(model.begin()->first, model.rbegin()->first);
  EXPECT_EQ(Counts(Must(Load({{first, model[first]}, {last, "new"}, {9999, "new"}}))),
            "+1 ~1 =1 -0 spared 0 duplicates 0");
}

TEST_F(BulkLoadTest, UpsertChangesOnlyTheFieldsThatARecordHas) {
  Video both = Titled("old");
  both.set_uname("kept");
  for (const RowId id : {1, 2, 3}) ASSERT_OK(fs_.Put(id, both));
  const uint64_t version = Must(fs_.Get(1)).version;
  auto load = StartLoad(db_, "fs", Rows({{1, "new"}, {3, "old"}}));
  ASSERT_OK(load.Add(2, "", std::vector{kTitle}));
  const Position before = db_.position();
  EXPECT_EQ(Counts(Must(Commit(std::move(load)))), "+0 ~2 =1 -0 spared 0 duplicates 0");
  EXPECT_EQ(Must(fs_.Get(1)).value.ShortDebugString(), R"(id: 1 title: "new" uname: "kept")");
  EXPECT_EQ(Must(fs_.Get(2)).value.ShortDebugString(), R"(id: 2 uname: "kept")");
  EXPECT_GT(Must(fs_.Get(1)).version, version);
  EXPECT_EQ(Must(videos_.Changes(before).Next()).changes.size(), 2);
}

TEST_F(BulkLoadTest, ALoadThatChangesNothingLogsNothing) {
  const Position at = Must(Load({{1, "a"}})).position;
  EXPECT_EQ(Must(Load({{1, "a"}})).position, at);
  EXPECT_EQ(Must(Load({})).position, at);
}

TEST_F(BulkLoadTest, ReplaceDeletesWhatTheInputLacksWithinItsGuards) {
  Titles titles = {{-1, "a"}, {1, "b"}, {2, "c"}, {3, "d"}, {4, "e"}};
  ASSERT_OK(Load(titles));
  const LoadOptions replace{.mode = LoadMode::kReplace};
  EXPECT_TRUE(Fails(Load({{1, "b"}, {2, "c"}, {3, "d"}}, replace), StatusCode::kFailedPrecondition,
                    "would delete 2 of its 5 rows"));
  EXPECT_TRUE(Fails(Load({{1, ""}, {2, ""}, {3, ""}, {4, ""}}, replace),
                    StatusCode::kFailedPrecondition, "no value for field 'title'"));
  EXPECT_EQ(Stored(), titles);

  titles.erase(-1);
  EXPECT_EQ(Counts(Must(Load(titles, replace))), "+0 ~0 =4 -1 spared 0 duplicates 0");
  ASSERT_OK(Load({{3, "x"}}, {.mode = LoadMode::kReplace, .force = true}));
  EXPECT_EQ(Stored(), (Titles{{3, "x"}}));
}

TEST_F(BulkLoadTest, BackfillBringsNoRowBack) {
  ASSERT_OK(fs_.Put(1, Titled("live")));
  ASSERT_OK(videos_.Delete(2));
  const LoadOptions backfill{.mode = LoadMode::kBackfill};
  const Titles old = {{1, "old"}, {2, "old"}, {3, "old"}};
  EXPECT_EQ(Counts(Must(Load(old, backfill))), "+1 ~0 =0 -0 spared 2 duplicates 0");
  EXPECT_EQ(Stored(), (Titles{{1, "live"}, {3, "old"}}));

  const auto later = Must(db_.OpenTable<Video>("videos", {.columns = {{"later", {"title"}}}}));
  ASSERT_OK(Commit(StartLoad(db_, "later", Rows(old), backfill)));
  EXPECT_OK(Must(later.column("later")).Get(1));
  EXPECT_TRUE(Fails(Must(later.column("later")).Get(2), StatusCode::kNotFound));
}

TEST_F(BulkLoadTest, AsOfSparesNewerWritesEvenThoseThatChangedNothing) {
  ASSERT_OK(Load({{1, "a"}, {2, "a"}, {3, "a"}, {4, "a"}}));
  const absl::Time as_of = now_ += absl::Seconds(1);
  ASSERT_OK(fs_.Put(2, Titled("a")));
  ASSERT_OK(fs_.Put(5, Titled("newer")));
  ASSERT_OK(fs_.Delete(3));
  ASSERT_OK(Load({{1, "file"}, {2, "file"}, {3, "file"}},
                 {.mode = LoadMode::kReplace, .as_of = as_of, .force = true}));
  EXPECT_EQ(Stored(), (Titles{{1, "file"}, {2, "a"}, {5, "newer"}}));
}

TEST_F(BulkLoadTest, NeverOverwritesAWriteThatLandedWhileItRan) {
  ASSERT_OK(Load({{1, "a"}, {2, "a"}, {3, "a"}, {4, "a"}, {5, "a"}}));
  auto load = StartLoad(db_, "fs", Rows({{1, "file"}, {2, "file"}, {3, "file"}, {4, "file"}}),
                        {.mode = LoadMode::kReplace});
  ASSERT_OK(fs_.Put(1, Titled("live")));
  ASSERT_OK(videos_.Delete(2));
  ASSERT_OK(fs_.Put(3, Titled("a")));
  ASSERT_OK(Must(videos_.column("stats")).Put(4, test::Played(1)));
  const Position before = Must(fs_.Put(5, Titled("live")));
  EXPECT_EQ(Counts(Must(Commit(std::move(load)))), "+0 ~1 =0 -0 spared 4 duplicates 0");
  EXPECT_EQ(Stored(), (Titles{{1, "live"}, {3, "a"}, {4, "file"}, {5, "live"}}));
  EXPECT_EQ(Must(videos_.Changes(before).Next()).changes.size(), 1);
}

TEST_F(BulkLoadTest, ARowDeletedMeanwhileGetsNoCellInTheNewColumn) {
  auto load = StartLoad(db_, "later", Rows({{1, "file"}, {2, "file"}}));
  ASSERT_OK(videos_.Delete(2));
  ASSERT_OK(std::move(load).Commit({videos_.type(), 1, {kTitle}}));
  EXPECT_OK(Must(videos_.column("later")).Get(1));
  EXPECT_TRUE(Fails(Must(videos_.column("later")).Get(2), StatusCode::kNotFound));
}

TEST_F(BulkLoadTest, ANewTableAppearsWithItsRowsOrNotAtAll) {
  for (const bool commits : {false, true}) {
    auto load = Must(store::BulkLoad::Begin(db_, "fresh", "main", {}));
    EXPECT_FALSE(load.existing().has_value());
    ASSERT_OK(load.Add(1, Titled("a").SerializeAsString()));
    if (commits) {
      EXPECT_OK(std::move(load).Commit({videos_.type(), 1, {kTitle}}));
    }
    EXPECT_EQ(db_.OpenTable("fresh").ok(), commits);
  }
  EXPECT_EQ(Must(Must(db_.OpenTable<Video>("fresh")).Get(1)).title(), "a");
}

}  // namespace
}  // namespace rowloom
