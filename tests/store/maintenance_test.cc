#include "rowloom/maintenance.h"

#include <random>

#include "rowloom/stats.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;

TableOptions ExpiringStats(absl::Duration after) {
  return {.columns = {{.name = "stats", .expire_after = after}}};
}

class MaintenanceTest : public testing::Test {
 protected:
  TableCounts Counts() const {
    return *Must(ReadStats(*db_, StatsDepth::kVerify)).tables[0].counts;
  }

  ManualDatabase db_;
  Table<Video> videos_ = OpenVideos(*db_);
  Column<Video> fs_ = Must(videos_.column("fs"));
  Column<Video> stats_ = Must(videos_.column("stats"));
};

TEST_F(MaintenanceTest, ExpiryIsALoggedDeleteThatEveryKindOfWriteDefers) {
  ASSERT_OK(db_->OpenTable<Video>("videos", ExpiringStats(absl::Hours(1))));
  OpenVideos(*db_);  // A program that does not know of the expiry leaves it alone.
  for (RowId id = 1; id <= 3; ++id) ASSERT_OK(videos_.Put(id, Played(7)));
  db_.Advance(absl::Minutes(59));
  EXPECT_EQ(Must(Maintain(*db_)).expired_cells, 0);
  ASSERT_OK(stats_.Put(2, Played(7)));
  EXPECT_EQ(Must(Commit(StartLoad(*db_, "stats", {{3, Played(7)}}))).unchanged, 1);

  const Position before = db_->position();
  EXPECT_EQ(before.sequence, 3);
  db_.Advance(absl::Minutes(1));
  EXPECT_OK(stats_.Get(1));  // No read looks at the clock.
  EXPECT_EQ(Must(Maintain(*db_)).expired_cells, 1);
  EXPECT_THAT(Lines(videos_.Changes(before).Next()), ElementsAre("4 1 stats"));
  EXPECT_EQ(Must(videos_.Get(1)).plays(), 0);

  ASSERT_OK(db_->OpenTable<Video>("videos", ExpiringStats(absl::InfiniteDuration())));
  db_.Advance(absl::Hours(9));
  EXPECT_EQ(Must(Maintain(*db_)).expired_cells, 0);
  EXPECT_TRUE(Fails(db_->OpenTable<Video>("videos", ExpiringStats(absl::ZeroDuration())),
                    StatusCode::kInvalidArgument, "positive"));
}

TEST(Maintenance, ExpiresCellsUnasked) {
  const Database db = Must(Database::InMemory());
  const auto videos = OpenVideos(db);
  const Position written = Must(videos.Put(1, Played(1)));
  ASSERT_OK(db.OpenTable<Video>("videos", ExpiringStats(absl::Microseconds(1))));
  EXPECT_THAT(Lines(videos.Changes(written).Next(absl::InfiniteDuration())),
              ElementsAre("2 1 stats"));
}

TEST_F(MaintenanceTest, ADroppedColumnIsDeletedAndRetired) {
  for (RowId id = 0; id < 1000; ++id) ASSERT_OK(videos_.Put(id, Played(1)));
  ASSERT_OK(stats_.Delete(0));
  const Position before = db_->position();
  EXPECT_TRUE(Fails(DropColumn(videos_, "fs"), StatusCode::kFailedPrecondition, "first"));
  EXPECT_TRUE(Fails(DropColumn(videos_, "none"), StatusCode::kNotFound));
  ASSERT_OK(DropColumn(videos_, "stats"));
  ASSERT_OK(DropColumn(videos_, "stats"));
  EXPECT_EQ(Lines(videos_.Changes(before).Next()).size(), 999);
  EXPECT_EQ(Must(videos_.Get(5)).plays(), 0);
  EXPECT_EQ(Counts().columns.size(), 3);

  const auto dropped = StatusCode::kFailedPrecondition;
  const auto older_program = OpenVideos(*db_);
  EXPECT_THAT(older_program.ColumnNames(), ElementsAre("fs", "eb", "eb1"));
  EXPECT_TRUE(Fails(older_program.column("stats"), dropped, "was dropped"));
  EXPECT_TRUE(Fails(stats_.Put(1, Played(1)), dropped, "was dropped"));
  EXPECT_TRUE(Fails(store::BulkLoad::Begin(*db_, "videos", "stats", {}), dropped, "was dropped"));
  EXPECT_TRUE(Fails(videos_.Put(1, Played(1)), StatusCode::kInvalidArgument, "no column holds"));
  EXPECT_OK(videos_.Put(1, Titled("still works")));

  const auto moved = Must(db_->OpenTable<Video>("videos", {.columns = {{"fs", {"plays"}}}}));
  EXPECT_OK(moved.Put(1, Played(2)));
}

TEST_F(MaintenanceTest, AfterAPurgeABackfillMustStateItsAge) {
  ASSERT_OK(fs_.Delete(1));
  db_.Advance(absl::Hours(1));
  const absl::Time horizon = db_.now();
  ASSERT_OK(fs_.Delete(2));
  ASSERT_OK(fs_.Put(3, Titled("live")));
  db_.Advance(absl::Hours(1));
  EXPECT_EQ(Must(PurgeTombstones(videos_, horizon)), 1);
  EXPECT_EQ(Counts().columns[0].tombstones, 1);
  EXPECT_EQ(Counts().rows, 1);

  const auto begin = [&](const LoadOptions& options) {
    return store::BulkLoad::Begin(*db_, "videos", "fs", options).status();
  };
  const auto refused = StatusCode::kFailedPrecondition;
  EXPECT_TRUE(Fails(begin({.mode = LoadMode::kBackfill}), refused, "forgotten its deletes"));
  EXPECT_TRUE(Fails(begin({.as_of = horizon - absl::Seconds(1)}), refused));
  const LoadReport report =
      Must(Commit(StartLoad(*db_, "fs", {{1, Titled("")}, {2, Titled("")}},
                            {.mode = LoadMode::kBackfill, .as_of = horizon})));
  EXPECT_EQ(report.added, 1);
  EXPECT_EQ(report.spared, 1);
}

TEST_F(MaintenanceTest, StatsCountAndPrintForPrometheus) {
  ASSERT_OK(videos_.Put(1, Titled("abc")));
  ASSERT_FALSE(fs_.Put(1, Titled("x"), IfAbsent()).ok());
  ASSERT_OK(videos_.OpenChanges({.consumer = R"(a"b\c)"}));
  const std::string text = ToPrometheus(Must(ReadStats(*db_, StatsDepth::kCounts)));
  EXPECT_THAT(text, HasSubstr("# TYPE rowloom_refused_writes_total counter\n"
                              "rowloom_refused_writes_total 1\n"));
  EXPECT_THAT(text, HasSubstr(R"(rowloom_consumer_lag_rows{table="videos",consumer="a\"b\\c"} 1)"));
  EXPECT_THAT(text, HasSubstr(R"(rowloom_column_payload_bytes{table="videos",column="fs"} 5)"
                              "\n"
                              R"(rowloom_column_payload_bytes{table="videos",column="stats"} 0)"));
}

class EraseTest : public testing::Test {
 protected:
  // Random, so that compression leaves it as it is.
  std::string NewSecret() {
    std::string secret(40, ' ');
    for (char& c : secret) c = static_cast<char>('A' + random_() % 58);
    return secret;
  }

  bool IsOnDisk(const std::string& secret) const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
      const absl::StatusOr<std::string> bytes = ReadFile(entry.path());
      if (bytes.ok() && bytes->find(secret.substr(8, 24)) != std::string::npos) return true;
    }
    return false;
  }

  Table<Video> Open() const { return OpenVideos(Must(Database::Open(folder_.path()))); }

  std::mt19937 random_{1};
  TempFolder folder_ = NewTempFolder();
};

TEST_F(EraseTest, RemovesEveryVersionFromEveryFileAndBlocksTheId) {
  const std::string loaded = NewSecret();
  const std::string flushed = NewSecret();
  const std::string logged = NewSecret();
  const std::string kept = NewSecret();
  ASSERT_OK(Commit(StartLoad(Open().database(), "fs", {{-7, Titled(loaded)}, {8, Titled(kept)}})));
  ASSERT_OK(Open().Put(-7, Titled(flushed)));
  {
    const auto videos = Open();
    ASSERT_OK(videos.Put(-7, Titled(logged)));
    for (const auto& secret : {flushed, logged, kept}) ASSERT_TRUE(IsOnDisk(secret));
    const Position before = videos.database().position();
    ASSERT_OK(EraseRows(videos, std::vector<RowId>{-7}));
    for (const auto& secret : {loaded, flushed, logged}) EXPECT_FALSE(IsOnDisk(secret));
    EXPECT_TRUE(IsOnDisk(kept));
    EXPECT_THAT(Lines(videos.Changes(before).Next()), ElementsAre("4 -7 fs,stats,eb"));
    ASSERT_OK(PurgeTombstones(videos, absl::InfiniteFuture()));
  }

  const auto videos = Open();
  EXPECT_TRUE(Fails(videos.Put(-7, Titled(logged)), StatusCode::kFailedPrecondition, "erased"));
  EXPECT_EQ(Must(Commit(StartLoad(videos.database(), "fs", {{-7, Titled(loaded)}}))).erased, 1);
  EXPECT_FALSE(IsOnDisk(loaded));
  ASSERT_OK(ReadmitRows(videos, std::vector<RowId>{-7}));
  EXPECT_OK(videos.Put(-7, Titled("back")));
}

TEST_F(EraseTest, SaysSoWhileASnapshotHoldsTheBytes) {
  const auto videos = Open();
  const std::string secret = NewSecret();
  const std::vector<RowId> ids = {1, 2, 3, 4, 5, 6};
  ASSERT_OK(videos.Put(3, Titled(secret)));
  {
    const Snapshot old = videos.database().snapshot();
    EXPECT_TRUE(Fails(EraseRows(videos, ids, absl::ZeroDuration()), StatusCode::kDeadlineExceeded,
                      "snapshot"));
    EXPECT_TRUE(Fails(videos.Get(3), StatusCode::kNotFound));
    EXPECT_TRUE(IsOnDisk(secret));
  }
  ASSERT_OK(EraseRows(videos, ids));
  EXPECT_FALSE(IsOnDisk(secret));
}

}  // namespace
}  // namespace rowloom::test
