#include <map>
#include <random>
#include <thread>

#include "support/files.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;
using test::Played;
using test::Titled;
using test::Video;
using testing::ElementsAre;

enum class Engine { kMemory, kDisk };

class TableTest : public testing::TestWithParam<Engine> {
 protected:
  std::vector<RowId> ScanIds(const ScanOptions& options = {}) const {
    std::vector<RowId> ids;
    EXPECT_OK(videos_.Scan([&](RowId id, const Video&) { ids.push_back(id); }, options));
    return ids;
  }

  TempFolder folder_ = test::NewTempFolder();
  Database db_ =
      Must(GetParam() == Engine::kMemory ? Database::InMemory() : Database::Open(folder_.path()));
  Table<Video> videos_ = test::OpenVideos(db_);
  Column<Video> fs_ = Must(videos_.column("fs"));
  Column<Video> stats_ = Must(videos_.column("stats"));
};

TEST_P(TableTest, ARowIsItsDefaultColumnsMerged) {
  Video first_model;
  first_model.add_doc_embedding(0.5F);
  Video second_model;
  second_model.add_doc_embedding(0.25F);
  ASSERT_OK(stats_.Put(7, Played(3)));
  ASSERT_OK(Must(videos_.column("eb")).Put(7, first_model));
  ASSERT_OK(Must(videos_.column("eb1")).Put(7, second_model));
  EXPECT_TRUE(Fails(videos_.Get(7), StatusCode::kNotFound, "no row 7 in column 'fs'"));
  EXPECT_THAT(ScanIds(), ElementsAre());

  ASSERT_OK(fs_.Put(7, Titled("a")));
  EXPECT_EQ(Must(videos_.Get(7)).ShortDebugString(),
            R"(id: 7 title: "a" doc_embedding: 0.5 plays: 3)");
  EXPECT_EQ(Must(stats_.Get(7)).value.ShortDebugString(), "id: 7 plays: 3");
}

TEST_P(TableTest, PutsAndDeletesWholeRows) {
  Video video = Titled("a");
  video.set_plays(3);
  ASSERT_OK(videos_.Put(7, video));
  EXPECT_EQ(Must(stats_.Get(7)).value.plays(), 3);
  ASSERT_OK(videos_.Delete(std::vector<RowId>{7, 8, 7}));
  EXPECT_TRUE(Fails(fs_.Get(7), StatusCode::kNotFound));
  EXPECT_TRUE(Fails(stats_.Get(7), StatusCode::kNotFound));
}

TEST_P(TableTest, ScansInKeyOrderWithinBounds) {
  for (const RowId id : {RowId{-1}, INT64_MIN, INT64_MAX, RowId{256}, RowId{0}, RowId{58}}) {
    ASSERT_OK(fs_.Put(id, Titled("")));
  }
  EXPECT_THAT(ScanIds(), ElementsAre(0, 58, 256, INT64_MAX, INT64_MIN, -1));
  EXPECT_THAT(ScanIds({.first = 58, .last = 256}), ElementsAre(58, 256));
  EXPECT_THAT(ScanIds({.first = 256, .last = 58}), ElementsAre());
  int seen = 0;
  ASSERT_OK(videos_.Scan([&](RowId, const Video&) { return ++seen < 2; }));
  EXPECT_EQ(seen, 2);
}

TEST_P(TableTest, ConditionsRefuseAndChangeNothing) {
  EXPECT_TRUE(Fails(fs_.Put(1, Titled("x"), IfEqual(Video())), StatusCode::kAborted));
  ASSERT_OK(fs_.Put(1, Titled("a"), IfAbsent()));
  const Cell<Video> first = Must(fs_.Get(1));
  ASSERT_OK(fs_.Put(1, Titled("b"), IfEqual(first.value)));
  const Position settled = Must(fs_.Put(1, Titled("a"), IfEqual(Titled("b"))));

  EXPECT_TRUE(Fails(fs_.Put(1, Titled("x"), IfAbsent()), StatusCode::kAborted, "already exists"));
  EXPECT_TRUE(Fails(fs_.Put(1, Titled("x"), IfEqual(Titled("b"))), StatusCode::kAborted));
  EXPECT_TRUE(Fails(fs_.Put(1, Titled("x"), IfVersion(first.version)), StatusCode::kAborted));
  EXPECT_TRUE(Fails(fs_.Delete(1, IfVersion(first.version)), StatusCode::kAborted));
  EXPECT_EQ(db_.position(), settled);

  const uint64_t version = Must(fs_.Get(1)).version;
  ASSERT_OK(fs_.Delete(1, IfVersion(version)));
  ASSERT_OK(fs_.Put(1, Titled("a"), IfAbsent()));
  EXPECT_GT(Must(fs_.Get(1)).version, version);
}

TEST_P(TableTest, AWriteThatChangesNothingKeepsVersionAndPosition) {
  const Position at = Must(fs_.Put(1, Titled("a")));
  const uint64_t version = Must(fs_.Get(1)).version;
  EXPECT_EQ(Must(fs_.Put(1, Titled("a"))), at);
  EXPECT_EQ(Must(videos_.Delete(2)), at);
  EXPECT_EQ(Must(fs_.Get(1)).version, version);
}

TEST_P(TableTest, EightThreadsIncrementOneCellToEightThousand) {
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 1000; ++i) {
          ASSERT_OK(stats_.Update(1, [](Video& video) { video.set_plays(video.plays() + 1); }));
        }
      });
    }
  }
  EXPECT_EQ(Must(stats_.Get(1)).value.plays(), 8000);
  EXPECT_EQ(db_.position().sequence, 8000);
}

TEST_P(TableTest, AnEditCanCallAnUpdateOff) {
  EXPECT_TRUE(Fails(stats_.Update(1, [](Video&) { return absl::AbortedError("sold out"); }),
                    StatusCode::kAborted, "sold out"));
  EXPECT_TRUE(Fails(stats_.Get(1), StatusCode::kNotFound));
}

TEST_P(TableTest, RefusesRowsThatWouldNotReadBack) {
  const auto invalid = StatusCode::kInvalidArgument;
  EXPECT_TRUE(Fails(fs_.Put(1, Played(1)), invalid, "field 'plays': it belongs to column 'stats'"));
  Video video;
  video.add_labels("x");
  EXPECT_TRUE(Fails(videos_.Put(1, video), invalid, "field 'labels': no column holds it"));
  video.Clear();
  video.set_id(2);
  EXPECT_TRUE(Fails(fs_.Put(1, video), invalid, "another row's id"));

  test::Everything nested;
  nested.add_addresses()->set_city("\xff");
  EXPECT_TRUE(Fails(Must(db_.OpenTable<test::Everything>("all")).Put(1, nested), invalid,
                    R"(field 'addresses': '\xff' is not UTF-8)"));
  EXPECT_EQ(db_.position().sequence, 0);
}

TEST_P(TableTest, EqualMapsAreEqualCells) {
  const auto column = Must(Must(db_.OpenTable<test::Everything>("all")).column("main"));
  std::mt19937 random(1);
  std::string keys = "abcdefghijklmnop";
  for (int i = 0; i < 20; ++i) {
    test::Everything row;
    std::ranges::shuffle(keys, random);
    for (const char key : keys) (*row.mutable_counts())[std::string(1, key)] = 1;
    EXPECT_EQ(Must(column.Put(1, row)).sequence, 1);
  }
}

TEST_P(TableTest, SnapshotsEqualTheModelAtTheirPosition) {
  std::mt19937 random(7);
  std::map<RowId, std::string> model;
  std::vector<std::pair<Snapshot, std::map<RowId, std::string>>> snapshots;
  for (int step = 0; step < 400; ++step) {
    const RowId id = static_cast<RowId>(random() % 30) - 10;
    const Position at = random() % 3 == 0
                            ? (model.erase(id), Must(videos_.Delete(id)))
                            : Must(fs_.Put(id, Titled(model[id] = Concat(random() % 3))));
    if (step % 40 != 0) continue;
    EXPECT_EQ(snapshots.emplace_back(db_.snapshot(), model).first.position(), at);
  }
  for (const auto& [snapshot, expected] : snapshots) {
    std::map<RowId, std::string> rows;
    ASSERT_OK(
        videos_.Scan([&](RowId id, const Video& row) { rows[id] = row.title(); }, {snapshot}));
    EXPECT_EQ(rows, expected);
    for (RowId id = -10; id < 20; ++id) {
      EXPECT_EQ(fs_.Get(id, {snapshot}).ok(), expected.contains(id));
    }
  }
  EXPECT_TRUE(Fails(fs_.Get(1, {Must(Database::InMemory()).snapshot()}),
                    StatusCode::kInvalidArgument, "another database"));
}

TEST_P(TableTest, ADynamicTableReadsAndWritesTheSameCells) {
  ASSERT_OK(fs_.Put(1, Titled("typed")));
  const DynamicTable table = Must(db_.OpenTable("videos"));
  EXPECT_THAT(table.ColumnNames(), ElementsAre("fs", "stats", "eb", "eb1"));
  const Record row = Must(table.Get(1));
  EXPECT_EQ(Must(row.Get<std::string_view>("title")), "typed");
  ASSERT_OK(Must(table.column("stats")).Update(1, [](Record& r) { return r.Set("plays", 5); }));
  EXPECT_EQ(Must(videos_.Get(1)).plays(), 5);

  const Record foreign(RecordType::Of(*test::Everything::descriptor()));
  EXPECT_TRUE(Fails(table.Put(2, foreign), StatusCode::kFailedPrecondition, "would misread"));
}

INSTANTIATE_TEST_SUITE_P(Engines, TableTest, testing::Values(Engine::kMemory, Engine::kDisk),
                         [](const auto& info) { return info.index == 0 ? "Memory" : "Disk"; });

}  // namespace
}  // namespace rowloom
