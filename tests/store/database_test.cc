#include <unistd.h>

#include "base/checked_file.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;
using test::Titled;

class DatabaseTest : public testing::Test {
 protected:
  static Table<test::Video> Videos(const Path& folder) {
    return test::OpenVideos(Must(Database::Open(folder)));
  }

  // The largest file of the engine's with this extension.
  static Path EngineFile(const Path& folder, std::string_view extension) {
    Path largest;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "store")) {
      if (entry.path().extension() != extension) continue;
      if (largest.empty() || entry.file_size() > file_size(largest)) largest = entry.path();
    }
    return largest;
  }

  Path Copy() const {
    std::filesystem::copy(path_, temp_.path() / "copy", std::filesystem::copy_options::recursive);
    return temp_.path() / "copy";
  }

  TempFolder temp_ = test::NewTempFolder();
  Path path_ = temp_.path() / "site.db";
};

TEST_F(DatabaseTest, RowsSchemasAndPositionsSurviveReopening) {
  const Position first = Must(Videos(path_).Put(1, Titled("a")));
  const Position second = Must(Videos(path_).Put(2, Titled("b")));
  EXPECT_NE(first.epoch, second.epoch);

  const Database db = Must(Database::Open(path_, {.create_if_missing = false}));
  EXPECT_EQ(db.position(), second);
  EXPECT_EQ(Must(db.PositionAt(1)), first);
  EXPECT_TRUE(Fails(db.PositionAt(3), StatusCode::kOutOfRange));
  const DynamicTable table = Must(db.OpenTable("videos"));
  EXPECT_EQ(Must(table.Get(1)).message().ShortDebugString(), R"(id: 1 title: "a")");
  EXPECT_EQ(Must(table.Changes(first).Next()).changes.at(0).id, 2);
  EXPECT_TRUE(Fails(db.OpenTable("video"), StatusCode::kNotFound, "did you mean 'videos'"));
}

TEST_F(DatabaseTest, ACopyKnowsOnlyThePositionsThatItShares) {
  const Position shared = Must(Videos(path_).Put(1, Titled("a")));
  const Path copy = Copy();
  const Position diverged = Must(Videos(path_).Put(2, Titled("b")));

  const auto videos = Videos(copy);
  EXPECT_OK(videos.Changes(shared).Next());
  EXPECT_TRUE(Fails(videos.Changes(diverged).Next(), StatusCode::kFailedPrecondition));
  EXPECT_EQ(Must(videos.Put(3, Titled("c"))).sequence, diverged.sequence);
  EXPECT_TRUE(Fails(videos.Changes(diverged).Next(), StatusCode::kFailedPrecondition));
}

TEST_F(DatabaseTest, ItsLastHandleHoldsIt) {
  {
    const auto column = Must(Videos(path_).column("fs"));
    EXPECT_TRUE(
        Fails(Database::Open(path_), StatusCode::kUnavailable, Concat("process ", getpid())));
    EXPECT_OK(column.Put(1, Titled("a")));
  }
  EXPECT_OK(Database::Open(path_));
}

TEST_F(DatabaseTest, LeavesOtherFoldersAlone) {
  EXPECT_TRUE(Fails(Database::Open(path_, {.create_if_missing = false}), StatusCode::kNotFound));
  test::WriteFile(temp_.path() / "notes.txt", "");
  EXPECT_TRUE(Fails(Database::Open(temp_.path()), StatusCode::kFailedPrecondition, "notes.txt"));
  EXPECT_THAT(Must(ListFolder(temp_.path())), testing::ElementsAre("notes.txt"));
}

TEST_F(DatabaseTest, RefusesANewerFormat) {
  Videos(path_);
  FileFormat newer = kDatabaseFormat;
  ++newer.version;
  ASSERT_OK(WriteCheckedFile(path_ / "rowloom.format", newer, ""));
  EXPECT_TRUE(Fails(Database::Open(path_), StatusCode::kFailedPrecondition, "database format 2"));
}

TEST_F(DatabaseTest, MissingEngineFilesAreNotAnEmptyDatabase) {
  Videos(path_);
  ASSERT_OK(RemoveAll(path_ / "store"));
  EXPECT_TRUE(Fails(Database::Open(path_), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(Database::Open(path_, {.create_if_missing = false}), StatusCode::kDataLoss));
}

TEST_F(DatabaseTest, DamagedCellsAreDataLoss) {
  {
    const auto videos = Videos(path_);
    for (RowId id = 0; id < 300; ++id) ASSERT_OK(videos.Put(id, Titled(Concat(id * 7919))));
  }
  test::FlipByte(EngineFile(path_, ".sst"), 100);
  const auto videos = Videos(path_);
  EXPECT_TRUE(Fails(videos.Get(0), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(videos.Scan([](RowId, const test::Video&) {}), StatusCode::kDataLoss));
}

TEST_F(DatabaseTest, ADamagedWriteAheadLogDropsNothingInSilence) {
  const auto videos = Videos(path_);
  for (RowId id = 0; id < 100; ++id) ASSERT_OK(videos.Put(id, Titled("acknowledged")));
  const Path crashed = Copy();
  const Path log = EngineFile(crashed, ".log");
  test::FlipByte(log, Must(ReadFile(log)).find("acknowledged"));
  EXPECT_TRUE(Fails(Database::Open(crashed), StatusCode::kDataLoss));
}

TEST_F(DatabaseTest, AMissingWriteAheadLogMattersOnlyAfterACrash) {
  {
    const auto videos = Videos(path_);
    ASSERT_OK(videos.Put(1, Titled("acknowledged")));
    const Path crashed = Copy();
    ASSERT_OK(RemoveAll(EngineFile(crashed, ".log")));
    EXPECT_TRUE(Fails(Database::Open(crashed), StatusCode::kDataLoss, "write-ahead log"));
  }
  ASSERT_OK(RemoveAll(EngineFile(path_, ".log")));
  EXPECT_OK(Videos(path_).Get(1));
}

TEST_F(DatabaseTest, ManySmallLoadsLeaveFewFiles) {
  {
    const Database db = Videos(path_).database();
    for (RowId id = 0; id < 50; ++id) {
      ASSERT_OK(test::Commit(test::StartLoad(db, "fs", {{id, Titled("")}})));
    }
  }
  EXPECT_LT(Must(ListFolder(path_ / "store")).size(), 30);
  EXPECT_OK(Videos(path_).Get(25));
}

}  // namespace
}  // namespace rowloom
