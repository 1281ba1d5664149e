#include "rowloom/loader.h"

#include "support/videos.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;

class LoaderTest : public testing::Test {
 protected:
  Database database_ = Must(Database::InMemory());
  Table<Video> videos_ = OpenVideos(database_);
  Column<Video> fs_ = Must(videos_.column("fs"));
  Column<Video> stats_ = Must(videos_.column("stats"));
};

TEST_F(LoaderTest, ValuesReplaceCellsAtTheCommit) {
  Video old = Titled("old");
  old.set_uname("ann");
  ASSERT_OK(fs_.Put(2, old));
  ASSERT_OK(fs_.Put(9, old));

  Loader<Video> loader = Must(BeginLoad(fs_));
  ASSERT_OK(loader.Add(2, Titled("two")));
  ASSERT_OK(loader.Add(1, Titled("first try")));
  ASSERT_OK(loader.Add(1, Titled("one")));
  EXPECT_TRUE(Fails(fs_.Get(1), StatusCode::kNotFound));

  const LoadReport report = Must(loader.Commit());
  EXPECT_EQ(report.added, 1);
  EXPECT_EQ(report.changed, 1);
  EXPECT_EQ(report.duplicates, 1);
  EXPECT_EQ(Must(fs_.Get(1)).value.title(), "one");
  EXPECT_EQ(Must(fs_.Get(2)).value.uname(), "");
  EXPECT_EQ(Must(fs_.Get(9)).value.uname(), "ann");
  EXPECT_TRUE(Fails(loader.Add(3, Titled("late")), StatusCode::kFailedPrecondition, "ended"));
  EXPECT_TRUE(Fails(loader.Commit(), StatusCode::kFailedPrecondition, "ended"));
}

TEST_F(LoaderTest, OneBadValueFailsTheLoad) {
  Loader<Video> loader = Must(BeginLoad(fs_));
  EXPECT_TRUE(Fails(loader.Add(1, Played(3)), StatusCode::kInvalidArgument, "stats"));
  ASSERT_OK(loader.Add(2, Titled("fine")));
  EXPECT_TRUE(Fails(loader.Commit(), StatusCode::kInvalidArgument, "stats"));
  EXPECT_TRUE(Fails(fs_.Get(2), StatusCode::kNotFound));
}

TEST_F(LoaderTest, ColumnsLoadSideBySideAndLiveWritesBeatBoth) {
  Loader<Video> titles = Must(BeginLoad(fs_));
  Loader<Video> plays = Must(BeginLoad(stats_));
  for (const RowId id : {1, 2}) {
    ASSERT_OK(titles.Add(id, Titled("loaded")));
    ASSERT_OK(plays.Add(id, Played(5)));
  }
  ASSERT_OK(videos_.Delete(2));
  EXPECT_EQ(Must(titles.Commit()).spared, 1);
  EXPECT_EQ(Must(plays.Commit()).spared, 1);
  EXPECT_EQ(Must(videos_.Get(1)).plays(), 5);
  EXPECT_TRUE(Fails(fs_.Get(2), StatusCode::kNotFound));
  EXPECT_TRUE(Fails(stats_.Get(2), StatusCode::kNotFound));
}

TEST_F(LoaderTest, AThreadDoesNotWaitForItself) {
  {
    const Loader<Video> first = Must(BeginLoad(fs_));
    EXPECT_TRUE(Fails(BeginLoad(fs_), StatusCode::kFailedPrecondition, "already loading"));
  }
  EXPECT_OK(BeginLoad(fs_));
}

}  // namespace
}  // namespace rowloom::test
