#include <future>
#include <random>
#include <thread>

#include "rowloom/view.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using test::Must;
using test::Video;
using Documents = std::map<RowId, std::string>;

// A follower that keeps a copy of the documents, and checks the feed's order.
struct Mirror : Follower {
  absl::Status Begin(Round round) override {
    staged = round == Round::kSnapshot ? Documents() : shown;
    last.reset();
    return absl::OkStatus();
  }
  absl::Status Apply(DocumentBatch batch) override {
    for (size_t i = 0; i < batch.size(); ++i) {
      EXPECT_LT(last, batch[i].id);
      last = batch[i].id;
      staged[batch[i].id] = batch[i].wire;
    }
    for (const RowId id : batch.deletions()) staged.erase(id);
    return absl::OkStatus();
  }
  absl::Status Flush(Position /*position*/) override {
    shown = staged;
    return absl::OkStatus();
  }

  Documents staged;
  Documents shown;
  std::optional<RowId> last;
};

Documents Rebuild(const std::shared_ptr<const Feed>& feed) {
  Mirror mirror;
  EXPECT_OK(FeedRunner::Start(feed, mirror, {.background = false}));
  return mirror.shown;
}

void WriteAtRandom(const Table<Video>& videos, std::mt19937& random) {
  const auto any_id = [&] { return static_cast<RowId>(random() % 60) - 20; };
  const bool title = random() % 2 == 0;
  const auto any_cell = [&] {
    return title ? test::Titled(Concat(random() % 4)) : test::Played(random() % 4);
  };
  const auto column = Must(videos.column(title ? "fs" : "stats"));
  switch (random() % 12) {
    case 0: ASSERT_OK(videos.Delete(any_id())); break;
    case 1: ASSERT_OK(column.Delete(any_id())); break;
    case 2: {
      std::map<RowId, Video> rows;
      for (int i = 0; i < 40; ++i) rows[any_id()] = any_cell();
      const LoadOptions options{.mode = static_cast<LoadMode>(random() % 3), .force = true};
      ASSERT_OK(test::Commit(test::StartLoad(videos.database(), column.name(), rows, options)));
      break;
    }
    default: ASSERT_OK(column.Put(any_id(), any_cell()));
  }
}

TEST(Feed, ASnapshotPlusItsChangesEqualsARebuild) {
  for (int seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    const auto videos = test::OpenVideos(Must(Database::InMemory()));
    const auto feed = Must(OpenView(videos, {.filter = seed % 2 == 0 ? "" : "plays < 2"})).feed();
    for (int i = 0; i < seed * 5; ++i) WriteAtRandom(videos, random);
    Mirror mirror;
    const auto runner = Must(FeedRunner::Start(feed, mirror, {.background = false}));
    size_t compared = 0;
    for (int round = 0; round < 30; ++round) {
      for (int i = random() % 10; i > 0; --i) WriteAtRandom(videos, random);
      ASSERT_OK(runner->CatchUp());
      ASSERT_EQ(mirror.shown, Rebuild(feed)) << "seed " << seed << ", round " << round;
      compared += mirror.shown.size();
    }
    EXPECT_GT(compared, 100);
  }
}

TEST(Feed, AFollowerKeepsUpWithConcurrentWritersAndLoadsOnDisk) {
  const TempFolder folder = test::NewTempFolder();
  const Database db = Must(Database::Open(folder.path()));
  const auto videos = test::OpenVideos(db);
  const auto feed = Must(OpenView(videos)).feed();
  Mirror mirror;
  const auto runner = Must(FeedRunner::Start(feed, mirror));
  {
    std::vector<std::jthread> writers(3);
    for (int seed = 0; seed < 3; ++seed) {
      writers[seed] = std::jthread([&videos, seed] {
        std::mt19937 random(seed);
        for (int i = 0; i < 150; ++i) WriteAtRandom(videos, random);
      });
    }
  }
  ASSERT_OK(runner->WaitFor(db.position(), absl::InfiniteDuration()));
  EXPECT_EQ(mirror.shown, Rebuild(feed));
  EXPECT_FALSE(mirror.shown.empty());
}

TEST(Feed, ACommitWakesTheFollowerUnasked) {
  struct Watcher : Mirror {
    absl::Status Flush(Position position) override {
      if (position.sequence == 1) woken.set_value();
      return Mirror::Flush(position);
    }
    std::promise<void> woken;
  } watcher;
  const auto videos = test::OpenVideos(Must(Database::InMemory()));
  const auto runner = Must(FeedRunner::Start(Must(OpenView(videos)).feed(), watcher));
  ASSERT_OK(videos.Put(1, test::Titled("a")));
  EXPECT_EQ(watcher.woken.get_future().wait_for(std::chrono::minutes(1)),
            std::future_status::ready);
}

TEST(Feed, SkipsChangesToOtherColumnsAndRefusesOtherDatabases) {
  const Database db = Must(Database::InMemory());
  const auto videos = test::OpenVideos(db);
  const auto feed = Must(OpenView(videos, {.columns = {"fs"}})).feed();
  const Position before = Must(videos.Put(1, test::Titled("a")));
  const Position after = Must(Must(videos.column("stats")).Put(1, test::Played(1)));
  const auto reader = Must(feed->ReadChanges(before));
  EXPECT_TRUE(Must(reader->Next()).empty());
  EXPECT_EQ(reader->position(), after);
  EXPECT_TRUE(test::Fails(feed->ReadChanges(Must(Database::InMemory()).position()),
                          absl::StatusCode::kFailedPrecondition));
}

}  // namespace
}  // namespace rowloom
