#include <thread>

#include "absl/strings/str_join.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using test::Must;
using test::Titled;
using test::Video;
using testing::ElementsAre;

// Each change as "position id columns".
std::vector<std::string> Lines(const ChangeBatch& batch) {
  std::vector<std::string> lines;
  lines.reserve(batch.changes.size());
  for (const auto& [position, id, columns] : batch.changes) {
    lines.push_back(Concat(position.sequence, " ", id, " ", absl::StrJoin(columns, ",")));
  }
  return lines;
}

class ChangesTest : public testing::Test {
 protected:
  Database db_ = Must(Database::InMemory());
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

}  // namespace
}  // namespace rowloom
