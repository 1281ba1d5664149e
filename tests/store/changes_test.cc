#include <thread>

#include "rowloom/maintenance.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Lines;
using test::Must;
using test::Played;
using test::Titled;
using test::Video;
using testing::ElementsAre;

class ChangesTest : public testing::Test {
 protected:
  test::ManualDatabase manual_;
  const Database& db_ = *manual_;
  Table<Video> videos_ = test::OpenVideos(db_);
  Column<Video> fs_ = Must(videos_.column("fs"));
};

TEST_F(ChangesTest, NameEachChangedRowAndItsChangedColumns) {
  const Position first = Must(videos_.Put(5, Titled("a")));
  ASSERT_OK(videos_.Put(5, Titled("b")));
  ASSERT_OK(Must(db_.OpenTable<Video>("other")).Put(5, Titled("elsewhere")));
  ASSERT_OK(fs_.Put(-3, Titled("c")));
  const Position last = Must(videos_.Delete(std::vector<RowId>{5, 6, -3}));

  const ChangeBatch all = Must(videos_.Changes().Next());
  EXPECT_THAT(Lines(all),
              ElementsAre("1 5 fs,stats,eb", "2 5 fs", "4 -3 fs", "5 -3 fs", "5 5 fs,stats,eb"));
  EXPECT_EQ(all.position, last);
  EXPECT_EQ(all.changes[0].position, first);
  EXPECT_EQ(Lines(Must(videos_.Changes(first).Next())).front(), "2 5 fs");

  const ChangeBatch none = Must(videos_.Changes(last).Next());
  EXPECT_THAT(Lines(none), ElementsAre());
  EXPECT_EQ(none.position, last);
}

TEST_F(ChangesTest, ASavedPositionStaysBehindALoadUntilItsLastRow) {
  const Position before = Must(fs_.Put(-1, Titled("")));
  std::map<RowId, Video> rows;
  for (RowId id = 0; id < 10000; ++id) rows[id] = Titled("loaded");
  const Position loaded = Must(test::Commit(test::StartLoad(db_, "fs", rows))).position;

  ChangeReader reader = videos_.Changes(before);
  RowId next = 0;
  for (int batches = 1; next < 10000; ++batches) {
    ASSERT_LE(batches, 3);
    const ChangeBatch batch = Must(reader.Next());
    for (const Change& change : batch.changes) ASSERT_EQ(change.id, next++);
    EXPECT_EQ(batch.position, next < 10000 ? before : loaded);
  }
}

TEST_F(ChangesTest, AWaitingReaderMissesNoConcurrentCommit) {
  std::vector<std::jthread> writers(4);
  for (int w = 0; w < 4; ++w) {
    writers[w] = std::jthread([this, w] {
      for (RowId id = w; id < 2000; id += 4) ASSERT_OK(fs_.Put(id, Titled("")));
    });
  }
  ChangeReader reader = videos_.Changes();
  for (uint64_t sequence = 0; sequence < 2000;) {
    const ChangeBatch batch = Must(reader.Next(absl::InfiniteDuration()));
    ASSERT_FALSE(batch.changes.empty());
    for (const Change& change : batch.changes) {
      ASSERT_EQ(change.position.sequence, ++sequence);
      ASSERT_OK(fs_.Get(change.id));
    }
  }
}

TEST_F(ChangesTest, FilterByColumnCoalesceAndSeek) {
  const auto stats = Must(videos_.column("stats"));
  const Position first = Must(fs_.Put(1, Titled("a")));
  ASSERT_OK(fs_.Put(2, Titled("b")));
  manual_.Advance(absl::Seconds(5));
  const Position last = Must(stats.Put(1, Played(1)));

  ChangeReader filtered = Must(videos_.OpenChanges({.columns = {"stats"}}));
  const ChangeBatch batch = Must(filtered.Next());
  EXPECT_THAT(Lines(batch), ElementsAre("3 1 stats"));
  EXPECT_EQ(batch.changes[0].time, manual_.now());
  const Position unwanted = Must(fs_.Put(3, Titled("c")));
  EXPECT_EQ(Must(filtered.Next()).position, unwanted);

  ChangeReader merged = Must(videos_.OpenChanges({.coalesce = true}));
  EXPECT_THAT(Lines(merged.Next()), ElementsAre("2 2 fs", "3 1 fs,stats", "4 3 fs"));
  merged.Seek(last);
  EXPECT_THAT(Lines(merged.Next()), ElementsAre("4 3 fs"));
  merged.Seek(first);
  EXPECT_EQ(Must(merged.lag()).rows, 3);
  EXPECT_EQ(Must(merged.lag()).age, absl::Seconds(5));
  EXPECT_TRUE(Fails(videos_.OpenChanges({.columns = {"stat"}}), StatusCode::kNotFound, "stats"));
  EXPECT_TRUE(Fails(merged.Save(last), StatusCode::kFailedPrecondition, "consumer"));
}

TEST_F(ChangesTest, AConsumerGoesOnFromWhatItSaved) {
  const Position first = Must(fs_.Put(1, Titled("a")));
  ASSERT_OK(fs_.Put(2, Titled("b")));
  const auto open = [&] { return Must(videos_.OpenChanges({.consumer = "mail"})); };
  EXPECT_THAT(Lines(open().Next()), ElementsAre("1 1 fs", "2 2 fs"));
  ASSERT_OK(open().Save(first));
  EXPECT_THAT(Lines(open().Next()), ElementsAre("2 2 fs"));
  EXPECT_TRUE(Fails(open().Save({first.epoch, 99}), StatusCode::kFailedPrecondition));

  const std::vector<ConsumerInfo> consumers = Must(videos_.Consumers());
  ASSERT_EQ(consumers.size(), 1);
  EXPECT_EQ(consumers[0].position, first);
  EXPECT_EQ(consumers[0].lag.rows, 1);
  EXPECT_TRUE(Fails(videos_.DropConsumer("mall"), StatusCode::kNotFound, "did you mean 'mail'"));
  ASSERT_OK(videos_.DropConsumer("mail"));
  EXPECT_TRUE(Must(videos_.Consumers()).empty());
}

TEST_F(ChangesTest, RetentionByAgeHoldsBackForAConsumerUpToItsCap) {
  const Position first = Must(fs_.Put(1, Titled("a")));
  ASSERT_OK(fs_.Put(2, Titled("b")));
  ChangeReader slow = Must(videos_.OpenChanges({.after = first, .consumer = "slow"}));
  manual_.Advance(absl::Hours(7 * 24));
  EXPECT_EQ(Must(Maintain(db_)).trimmed_commits, 0);

  manual_.Advance(absl::Seconds(1));
  EXPECT_EQ(Must(Maintain(db_)).trimmed_commits, 1);
  EXPECT_THAT(Lines(videos_.Changes().Next()), ElementsAre("2 2 fs"));
  EXPECT_TRUE(Fails(videos_.Changes(Position{}).Next(), StatusCode::kOutOfRange, "snapshot"));

  manual_.Advance(absl::Hours(23 * 24));
  const Position recent = Must(fs_.Put(3, Titled("c")));
  EXPECT_EQ(Must(Maintain(db_)).trimmed_commits, 1);
  EXPECT_TRUE(Fails(slow.Next(), StatusCode::kOutOfRange));
  EXPECT_TRUE(Must(videos_.Consumers())[0].fell_behind);
  slow.Seek(recent);
  EXPECT_OK(slow.Next());
}

TEST_F(ChangesTest, RetentionBySizeKeepsTheNewestThatFit) {
  constexpr uint64_t kEventBytes = 21;  // A key of 13, a time of 5, and a row of 3.
  const Retention retention{.bytes = 3 * kEventBytes, .held_bytes = 5 * kEventBytes};
  ASSERT_OK(db_.OpenTable<Video>("videos", {.retention = retention}));
  ASSERT_OK(videos_.OpenChanges({.consumer = "idle"}));
  for (RowId id = 1; id <= 5; ++id) ASSERT_OK(fs_.Put(id, Titled("")));
  EXPECT_EQ(Must(Maintain(db_)).trimmed_commits, 0);
  ASSERT_OK(videos_.DropConsumer("idle"));
  EXPECT_EQ(Must(Maintain(db_)).trimmed_commits, 2);
  EXPECT_THAT(Lines(videos_.Changes().Next()), ElementsAre("3 3 fs", "4 4 fs", "5 5 fs"));
}

}  // namespace
}  // namespace rowloom
