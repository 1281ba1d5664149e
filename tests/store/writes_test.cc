// Patches, source versions, silent writes and batches.

#include <thread>

#include "rowloom/batch.h"
#include "rowloom/loader.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

class WritesTest : public testing::Test {
 protected:
  std::string Text(RowId id) const { return Must(videos_.Get(id)).ShortDebugString(); }

  Database db_ = Must(Database::InMemory());
  Table<Video> videos_ = OpenVideos(db_);
  Column<Video> fs_ = Must(videos_.column("fs"));
  Column<Video> stats_ = Must(videos_.column("stats"));
};

TEST_F(WritesTest, APatchSetsZeroClearsAndLeavesTheRest) {
  Video video = Titled("a");
  video.set_uname("ann");
  video.set_plays(5);
  video.set_rating(4);
  ASSERT_OK(videos_.Put(1, video));

  Video patch = Titled("not in the mask");
  patch.set_rating(0);
  ASSERT_OK(stats_.Patch(1, patch, {"rating"}));
  EXPECT_EQ(Text(1), R"(id: 1 title: "a" uname: "ann" plays: 5 rating: 0)");
  const Position before = db_.position();
  ASSERT_OK(videos_.Patch(1, Video(), {"uname", "plays", "rating"}));
  EXPECT_EQ(Text(1), R"(id: 1 title: "a")");
  EXPECT_THAT(Lines(videos_.Changes(before).Next()), ElementsAre("3 1 fs,stats"));

  ASSERT_OK(fs_.Patch(2, Titled("new"), {"title"}));
  EXPECT_EQ(Text(2), R"(id: 2 title: "new")");
}

TEST_F(WritesTest, APatchRefusesAMaskThatDoesNotFit) {
  const auto invalid = StatusCode::kInvalidArgument;
  EXPECT_TRUE(Fails(fs_.Patch(1, Video(), {}), invalid, "at least one field"));
  EXPECT_TRUE(Fails(fs_.Patch(1, Video(), {"titel"}), invalid, "did you mean 'title'"));
  EXPECT_TRUE(Fails(fs_.Patch(1, Video(), {"plays"}), invalid, "belongs to column 'stats'"));
  EXPECT_TRUE(Fails(fs_.Patch(1, Video(), {"title.x"}), invalid, "top-level"));
}

TEST_F(WritesTest, APatchReplacesListsAndSwitchesOneofs) {
  const auto all = Must(db_.OpenTable<Everything>("all"));
  Everything row;
  row.set_phone(5);
  row.add_words("a");
  ASSERT_OK(all.Put(1, row));
  row.set_email("x");
  row.set_words(0, "b");
  ASSERT_OK(all.Patch(1, row, {"email", "words"}));
  EXPECT_EQ(Must(all.Get(1)).ShortDebugString(), R"(id: 1 words: "b" email: "x")");
}

TEST_F(WritesTest, TwoWritersShareAColumnByPatching) {
  std::jthread rater([&] {
    Video video;
    for (int i = 1; i <= 500; ++i) {
      video.set_rating(i);
      ASSERT_OK(stats_.Patch(1, video, {"rating"}));
    }
  });
  for (int i = 1; i <= 500; ++i) ASSERT_OK(stats_.Patch(1, Played(i), {"plays"}));
  rater.join();
  EXPECT_EQ(Must(stats_.Get(1)).value.ShortDebugString(), "id: 1 plays: 500 rating: 500");
}

TEST_F(WritesTest, AnOlderUpstreamEventLoses) {
  const auto stale = [](const auto& result) {
    return Fails(result, StatusCode::kAborted, "source version");
  };
  ASSERT_OK(fs_.Put(1, Titled("zero"), IfNewer(0)));
  EXPECT_TRUE(stale(fs_.Put(1, Titled("replay"), IfNewer(0))));
  const Position at = Must(fs_.Put(1, Titled("a"), IfNewer(5)));
  // The same value logs nothing, and still moves the source version.
  EXPECT_EQ(Must(fs_.Put(1, Titled("a"), IfNewer(8))), at);
  EXPECT_TRUE(stale(fs_.Put(1, Titled("b"), IfNewer(7))));
  ASSERT_OK(fs_.Put(1, Titled("local")));
  EXPECT_EQ(Must(fs_.Get(1)).source_version, 8);

  ASSERT_OK(videos_.Delete(2, IfNewer(9)));
  EXPECT_TRUE(stale(videos_.Put(2, Titled("late insert"), IfNewer(3))));
  EXPECT_OK(videos_.Put(2, Titled("again"), IfNewer(10) | IfAbsent()));
  EXPECT_TRUE(Fails(videos_.Put(2, Titled("x"), IfNewer(11) | IfAbsent()), StatusCode::kAborted));
  EXPECT_TRUE(Fails(videos_.Put(2, Video(), IfVersion(1)), StatusCode::kInvalidArgument, "column"));
}

TEST_F(WritesTest, ASilentWriteTakesAVersionAndLogsNoRow) {
  ASSERT_OK(fs_.Put(1, Titled("a"), Silently()));
  const uint64_t version = Must(fs_.Get(1)).version;
  Loader<Video> loader = Must(BeginLoad(fs_, {.silent = true}));
  ASSERT_OK(loader.Add(1, Titled("b")));
  EXPECT_EQ(Must(loader.Commit()).changed, 1);
  EXPECT_GT(Must(fs_.Get(1)).version, version);
  ASSERT_OK(fs_.Put(2, Titled("heard")));
  EXPECT_THAT(Lines(videos_.Changes().Next()), ElementsAre("3 2 fs"));
}

TEST_F(WritesTest, ABatchSpansRowsColumnsAndTablesAtOnePosition) {
  const auto other = Must(db_.OpenTable<Video>("other"));
  ASSERT_OK(videos_.Put(9, Titled("old")));
  WriteBatch batch;
  batch.Put(fs_, 2, Titled("first"), IfAbsent());
  batch.Put(other, 1, Titled("elsewhere"));
  batch.Delete(videos_, 9);
  batch.Put(stats_, 2, Played(3));
  batch.Patch(fs_, 2, Titled("second"), {"title"}, IfEqual(Titled("first")));
  EXPECT_TRUE(Fails(videos_.Get(2), StatusCode::kNotFound));

  const Position before = db_.position();
  EXPECT_EQ(Must(batch.Commit()).sequence, 2);
  EXPECT_EQ(Text(2), R"(id: 2 title: "second" plays: 3)");
  EXPECT_THAT(Lines(videos_.Changes(before).Next()),
              ElementsAre("2 2 fs,stats", "2 9 fs,stats,eb"));
  EXPECT_THAT(Lines(other.Changes().Next()), ElementsAre("2 1 main"));
  EXPECT_EQ(Must(batch.Commit()), Position{});
}

TEST_F(WritesTest, ABatchFailsAsAWhole) {
  ASSERT_OK(fs_.Put(50, Titled("there")));
  WriteBatch batch;
  for (RowId id = 0; id < 100; ++id) batch.Put(fs_, id, Titled("new"), IfAbsent());
  EXPECT_TRUE(Fails(batch.Commit(), StatusCode::kAborted, "row 50"));
  batch.Put(fs_, 1, Played(1));
  batch.Put(fs_, 2, Titled("fine"));
  EXPECT_TRUE(Fails(batch.Commit(), StatusCode::kInvalidArgument, "plays"));
  batch.Put(fs_, 2, Titled("fine"));
  batch.Put(OpenVideos(Must(Database::InMemory())), 2, Titled("far"));
  EXPECT_TRUE(Fails(batch.Commit(), StatusCode::kInvalidArgument, "two databases"));

  EXPECT_EQ(db_.position().sequence, 1);
  EXPECT_TRUE(Fails(fs_.Get(2), StatusCode::kNotFound));
}

}  // namespace
}  // namespace rowloom::test
