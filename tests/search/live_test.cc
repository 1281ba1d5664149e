#include <atomic>
#include <filesystem>
#include <thread>

#include "index/package.h"
#include "rowloom/maintenance.h"
#include "search/corpus.h"
#include "search/delta.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;

Video WithTitle(const std::string& title) {
  Video video;
  video.set_title(title);
  return video;
}

void LoadAtRandom(const Site& site, RandomCorpus& corpus, size_t ids) {
  const bool texts = !corpus.OneIn(3);
  const auto mode = static_cast<LoadMode>(corpus.Below(3));
  std::map<RowId, Video> rows;
  for (size_t i = 1 + corpus.Below(mode == LoadMode::kReplace ? 2 * ids : ids / 2); i > 0; --i) {
    rows[corpus.Below(ids) - ids / 4] = texts ? corpus.Texts() : corpus.Stats();
  }
  Site::Load(texts ? site.fs : site.stats, rows, {.mode = mode, .force = true});
}

void ChangeAtRandom(const Site& site, RandomCorpus& corpus, size_t ids) {
  const RowId id = corpus.Below(ids) - ids / 4;
  if (corpus.OneIn(60)) return LoadAtRandom(site, corpus, ids);
  switch (corpus.Below(8)) {
    case 0: ASSERT_OK(site.videos.Delete(id)); break;
    case 1: ASSERT_OK((corpus.OneIn(2) ? site.fs : site.stats).Delete(id)); break;
    case 2:
    case 3: ASSERT_OK(site.stats.Put(id, corpus.Stats())); break;
    default: ASSERT_OK(site.fs.Put(id, corpus.Texts()));
  }
}

void ExpectSameAnswers(const Index& live, const Index& rebuilt, RandomCorpus& corpus) {
  ASSERT_EQ(live.size(), rebuilt.size());
  for (int i = 0; i < 60; ++i) {
    const SearchRequest request = corpus.NextRequest().request;
    ASSERT_EQ(Must(live.Search(request)).hits, Must(rebuilt.Search(request)).hits)
        << Describe(request);
    ASSERT_EQ(Must(live.Count(request)), Must(rebuilt.Count(request))) << Describe(request);
    const RowId id = corpus.Below(400) - 100;
    ASSERT_EQ(live.Fetch(id), rebuilt.Fetch(id)) << id;
  }
}

struct Scenario {
  size_t ids;
  IndexOptions options;
  ViewOptions view;
};

class BasePlusDelta : public testing::TestWithParam<int> {};

TEST_P(BasePlusDelta, AnswersAsARebuild) {
  const std::vector<Scenario> scenarios = {
      {.ids = 40},
      {.ids = 800, .options = {.analyzer = Analyzer::kEnglish, .segment_bytes = 20'000}},
      {.ids = 1500, .options = {.shard = {1, 2}}},
      {.ids = 1000, .view = {.filter = "plays > 300"}},
      {.ids = 12'000},  // Large enough to fold in the background.
  };
  const auto& [ids, options, view] = scenarios[GetParam() % scenarios.size()];
  RandomCorpus corpus(GetParam());
  const Site site;
  site.Fill(corpus, ids * 3 / 4);
  site.Build(options, "base", view);
  const LiveIndex live = Must(
      LiveIndex::Open(site.path("base"), site.feed(view), {.background = GetParam() % 2 == 0}));

  for (int check = 0; check < 8 && !HasFailure(); ++check) {
    for (int i = 0; i < 120; ++i) {
      ChangeAtRandom(site, corpus, ids);
      if (corpus.OneIn(3)) {
        ASSERT_OK(live.CatchUp());
      }
    }
    ASSERT_OK(live.WaitFor(site.database.position()));
    ExpectSameAnswers(live, site.Build(options, "rebuilt", view), corpus);
  }
  std::map<RowId, Video> rows = site.Rows(view);
  std::erase_if(rows, [&](const auto& row) { return !live.info().shard.Holds(row.first); });
  const Oracle oracle(rows, options.analyzer);
  for (int i = 0; i < 20; ++i) ExpectAnswersAs(oracle, live, corpus.NextRequest());
  // One that opens now digests the whole history in one round.
  ExpectSameAnswers(Must(LiveIndex::Open(site.path("base"), site.feed(view))), live, corpus);
}

INSTANTIATE_TEST_SUITE_P(Seeds, BasePlusDelta, testing::Range(0, 10));

// Drives a Delta by hand, to see its parts.
class DeltaTest : public testing::Test {
 protected:
  DeltaTest() {
    site_.Build();
    package_ = Must(index::Package::Open(site_.path()));
    current_.Set({});
    delta_.emplace(package_->schema, Shard{}, current_);
  }

  void Stage(Follower::Round round, RowId first, RowId count) {
    DocumentBatch batch;
    for (RowId id = first; id < first + count; ++id) {
      batch.Add({id, corpus_.Texts().SerializeAsString()});
    }
    ASSERT_OK(delta_->Begin(round));
    ASSERT_OK(delta_->Apply(std::move(batch)));
  }
  void Put(RowId first, RowId count, Follower::Round round = Follower::Round::kChanges) {
    Stage(round, first, count);
    ASSERT_OK(delta_->Flush({}));
  }

  struct Sizes {
    size_t parts = 0;
    size_t live = 0;
    size_t held = 0;
  };
  Sizes sizes() const {
    Sizes sum;
    const auto state = current_.Get();
    for (const search::Part& part : state->parts) {
      sum = {sum.parts + 1, sum.live + part.size(), sum.held + part.segment().size()};
    }
    return sum;
  }

  Site site_;
  RandomCorpus corpus_{1};
  std::optional<index::Package> package_;
  search::CurrentState current_;
  std::optional<search::Delta> delta_;
};

TEST_F(DeltaTest, FoldsManyRoundsIntoFewParts) {
  for (RowId round = 0; round < 1500; ++round) {
    Put(round * 15, 20);  // Five of them replace rows of the round before.
    ASSERT_EQ(sizes().live, round * 15 + 20);
    ASSERT_LE(sizes().parts, 34);
  }
}

TEST_F(DeltaTest, LetsGoOfReplacedDocuments) {
  Put(0, 500);
  for (int round = 0; round < 1000; ++round) {
    Put(corpus_.Below(490), 10);
    ASSERT_EQ(sizes().live, 500);
    ASSERT_LE(sizes().held, 1100);
  }
}

TEST_F(DeltaTest, ASnapshotReplacesEverythingAndAnUnfinishedRoundNothing) {
  for (RowId round = 0; round < 4; ++round) Put(round * 2000, 2000);  // Starts a background fold.
  Stage(Follower::Round::kChanges, -50, 100);
  EXPECT_EQ(sizes().live, 8000);
  Put(7, 3, Follower::Round::kSnapshot);
  Put(9, 2);
  EXPECT_EQ(sizes().live, 4);
}

TEST(LiveIndex, ShowsOnesOwnWrite) {
  const Site site;
  const Index package = site.Build();
  const LiveIndex live = Must(LiveIndex::Open(site.path(), site.feed()));
  const SearchRequest request{.query = "piano",
                              .at_least = Must(site.fs.Put(7, WithTitle("piano")))};
  const SearchResult result = Must(live.Search(request));
  EXPECT_EQ(result.hits.size(), 1);
  EXPECT_EQ(result.position, request.at_least);
  EXPECT_TRUE(Fails(package.Search(request), StatusCode::kFailedPrecondition, "only a LiveIndex"));
  EXPECT_EQ(Must(live.Count({.query = "piano", .at_least = Must(site.videos.Delete(7))})), 0);
}

TEST(LiveIndex, SearchesBesideWritesSeeEachRowOnce) {
  const Site site;
  std::map<RowId, Video> rows;
  for (RowId id = 0; id < 300; ++id) rows[id] = WithTitle("piano");
  Site::Load(site.fs, rows);
  site.Build();
  const LiveIndex live = Must(LiveIndex::Open(site.path(), site.feed()));
  std::atomic<bool> done = false;
  const std::jthread writer([&] {
    for (int i = 0; i < 3000; ++i) EXPECT_OK(site.fs.Put(i % 300, WithTitle(Concat("piano ", i))));
    done = true;
  });
  do {
    ASSERT_EQ(Must(live.Count({.query = "piano"})), 300);
    ASSERT_EQ(Must(live.Search({.query = "piano", .top = 1000})).hits.size(), 300);
  } while (!done);
}

TEST(LiveIndex, RefusesAPackageOfAnotherTableOrView) {
  const Site site;
  site.Build();
  const auto refuses = [&](const std::shared_ptr<const Feed>& feed, const std::string& message) {
    return Fails(LiveIndex::Open(site.path(), feed), StatusCode::kFailedPrecondition, message);
  };
  EXPECT_TRUE(refuses(Site().feed(), "another table 'videos'"));
  EXPECT_TRUE(refuses(Must(OpenView(Must(site.database.OpenTable<Video>("clips")))).feed(),
                      "it is of table 'videos'"));
  EXPECT_TRUE(refuses(site.feed({.columns = {"fs"}}), "another view"));
  EXPECT_TRUE(refuses(site.feed({.columns = {"stats", "fs"}}), "another view"));
  EXPECT_TRUE(refuses(site.feed({.filter = "plays > 1"}), "another view"));
}

TEST(LiveIndex, RefusesAPackageOfAnotherHistory) {
  const TempFolder folder = NewTempFolder();
  const auto open = [&](const char* name) {
    return Site(Must(Database::Open(folder.path() / name)));
  };
  ASSERT_OK(open("db").fs.Put(1, WithTitle("shared")));
  std::filesystem::copy(folder.path() / "db", folder.path() / "backup",
                        std::filesystem::copy_options::recursive);
  const Site site = open("db");
  ASSERT_OK(site.fs.Put(2, WithTitle("lost in the restore")));
  site.Build();
  const Site restored = open("backup");
  for (RowId id = 3; id < 9; ++id) ASSERT_OK(restored.fs.Put(id, WithTitle("written since")));
  EXPECT_TRUE(Fails(LiveIndex::Open(site.path(), restored.feed()), StatusCode::kFailedPrecondition,
                    "build it again"));
}

TEST(LiveIndex, StartsFromASnapshotOnceTheLogHasLeftThePackageBehind) {
  RandomCorpus corpus(1);
  const Site site;
  site.Fill(corpus, 300);
  site.Build({}, "base");
  for (int i = 0; i < 100; ++i) ChangeAtRandom(site, corpus, 400);
  ASSERT_OK(site.database.OpenTable<Video>(
      "videos",
      {.columns = {{"fs", {"title"}}}, .retention = Retention{.bytes = 1, .held_bytes = 1}}));
  ASSERT_OK(Maintain(site.database));
  const LiveIndex live = Must(LiveIndex::Open(site.path("base"), site.feed()));
  EXPECT_EQ(live.state().restarts, 1);
  ExpectSameAnswers(live, site.Build({}, "rebuilt"), corpus);
}

TEST(LiveIndex, IsNotDisturbedByANewColumn) {
  const Site site;
  site.Build();
  const Table<Video> wider =
      Must(site.database.OpenTable<Video>("videos", {.columns = {{"eb", {"doc_embedding"}}}}));
  Video video = WithTitle("piano");
  video.add_doc_embedding(0.5);
  ASSERT_OK(wider.Put(1, video));
  const LiveIndex live = Must(LiveIndex::Open(site.path(), Must(OpenView(wider)).feed()));
  ASSERT_TRUE(video.ParseFromString(Must(live.Fetch(1))));
  EXPECT_EQ(video.title(), "piano");
  EXPECT_TRUE(video.doc_embedding().empty());
}

}  // namespace
}  // namespace rowloom::test
