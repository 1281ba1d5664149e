// Multi-gets, raw bytes, split scans, and the row cache under all of them.

#include <map>
#include <random>

#include "rowloom/loader.h"
#include "rowloom/stats.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;

TEST(Reads, MultiGetAnswersEachIdInOrder) {
  const auto videos = OpenVideos(Must(Database::InMemory()));
  std::vector<RowId> ids;
  for (RowId id = 99; id >= -20; --id) {
    ASSERT_OK(id % 3 == 0 ? videos.Delete(id) : videos.Put(id, Titled(Concat(id))));
    ids.insert(ids.end(), id % 7 == 0 ? 2 : 1, id);
  }
  google::protobuf::Arena arena;
  const auto rows = Must(videos.MultiGet(ids));
  const auto on_arena = Must(videos.MultiGet(ids, arena));
  const auto cells = Must(Must(videos.column("fs")).MultiGet(ids));
  for (size_t i = 0; i < ids.size(); ++i) {
    ASSERT_EQ(rows[i].has_value(), ids[i] % 3 != 0);
    ASSERT_EQ(on_arena[i] != nullptr, rows[i].has_value());
    ASSERT_EQ(cells[i].has_value(), rows[i].has_value());
    if (!rows[i].has_value()) continue;
    EXPECT_EQ(rows[i]->title(), Concat(ids[i]));
    EXPECT_EQ(on_arena[i]->title(), Concat(ids[i]));
    EXPECT_EQ(on_arena[i]->GetArena(), &arena);
    EXPECT_GT(cells[i]->version, 0);
  }
}

TEST(Reads, GiveBytesOrFillACallersMessage) {
  const auto videos = OpenVideos(Must(Database::InMemory()));
  Video video = Titled("a");
  video.set_id(7);
  video.set_plays(3);
  ASSERT_OK(videos.Put(7, video));
  EXPECT_EQ(std::string(Must(videos.GetBytes(7))), video.SerializeAsString());
  EXPECT_TRUE(Fails(videos.GetBytes(8), StatusCode::kNotFound));

  Video reused;
  reused.set_uname("left over");
  ASSERT_OK(videos.GetInto(7, reused));
  EXPECT_EQ(reused.SerializeAsString(), video.SerializeAsString());
}

TEST(Reads, SplitScansAreEvenAndCoverTheirSnapshotExactly) {
  const TempFolder folder = NewTempFolder();
  const auto videos = OpenVideos(Must(Database::Open(folder.path())));
  EXPECT_EQ(Must(videos.Split(4)).size(), 1);
  EXPECT_TRUE(Fails(videos.Split(0), StatusCode::kInvalidArgument));

  // Most ids are close together, so equal spans of ids would be far from even.
  std::mt19937_64 random(1);
  Loader<Video> loader = Must(BeginLoad(Must(videos.column("fs"))));
  for (RowId i = 0; i < 20000; ++i) {
    ASSERT_OK(loader.Add(i % 10 == 0 ? static_cast<RowId>(random()) : i, Titled(Concat(random()))));
  }
  ASSERT_OK(loader.Commit());
  std::vector<RowId> whole;
  ASSERT_OK(videos.Scan([&](RowId id, const Video&) { whole.push_back(id); }));

  const std::vector<ScanOptions> parts = Must(videos.Split(4));
  ASSERT_OK(videos.Delete(whole));
  ASSERT_EQ(parts.size(), 4);
  std::vector<RowId> joined;
  for (const ScanOptions& part : parts) {
    const size_t before = joined.size();
    ASSERT_OK(videos.Scan([&](RowId id, const Video&) { joined.push_back(id); }, part));
    EXPECT_NEAR(joined.size() - before, 5000, 1000);
  }
  EXPECT_EQ(joined, whole);
}

// Scans go past the cache, so they and the model are its twins.
TEST(RowCache, ShowsEachSnapshotItsOwnRowsWhateverItsSize) {
  for (const size_t memory : {size_t{0}, size_t{200} << 10, size_t{64} << 20}) {
    const Database db = Must(Database::InMemory({.memory_bytes = memory}));
    const auto videos = OpenVideos(db);
    const auto fs = Must(videos.column("fs"));
    const auto stats = Must(videos.column("stats"));
    std::mt19937 random(3);
    std::vector<std::pair<Snapshot, std::map<RowId, std::string>>> held;
    for (int step = 0; step < 600; ++step) {
      const auto any_id = [&] { return static_cast<RowId>(random() % 40) * 256; };
      const std::string text(random() % 30 == 0 ? 40000 : random() % 5, 'a');
      switch (random() % 8) {
        case 0: ASSERT_OK(videos.Delete(any_id())); break;
        case 1: ASSERT_OK(Commit(StartLoad(db, "fs", {{any_id(), Titled(text + "l")}}))); break;
        case 2:
        case 3: ASSERT_OK(stats.Put(any_id(), Played(step))); break;
        default: ASSERT_OK(fs.Put(any_id(), Titled(text)));
      }
      auto& rows = held.emplace_back(db.snapshot(), std::map<RowId, std::string>()).second;
      ASSERT_OK(
          videos.Scan([&](RowId id, const Video& row) { rows[id] = row.SerializeAsString(); }));
      if (held.size() > 3) held.erase(held.begin() + random() % 3);

      for (int read = 0; read < 20; ++read) {
        const auto& [snapshot, expected] = held[random() % held.size()];
        const RowId id = any_id();
        if (read % 2 == 0) stats.Get(id, {snapshot}).IgnoreError();  // Caches a part of the row.
        const absl::StatusOr<Video> row = videos.Get(id, {snapshot});
        ASSERT_EQ(row.ok() ? row->SerializeAsString() : "",
                  expected.contains(id) ? expected.at(id) : "");
      }
    }
    const DatabaseStats usage = Must(ReadStats(db));
    EXPECT_LE(usage.memory_bytes, memory);
    EXPECT_EQ(usage.activity.row_cache_hits > 0, memory > 0);
  }
}

}  // namespace
}  // namespace rowloom::test
