// Pruned search against the exhaustive scorer.

#include <hwy/targets.h>

#include <cmath>

#include "search/corpus.h"

namespace rowloom::test {
namespace {

void ExpectRandomRequestsAgree(uint64_t seed, int rows, int requests, const IndexOptions& options) {
  RandomCorpus corpus(seed);
  const Site site;
  site.Fill(corpus, rows);
  const Index index = site.Build(options);
  const Oracle oracle(site.Rows(), options.analyzer);
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (int i = 0; i < requests && !testing::Test::HasFailure(); ++i) {
    hwy::SetSupportedTargetsForTest(targets[i % targets.size()]);
    ExpectAnswersAs(oracle, index, corpus.NextRequest());
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Ranking, EqualsTheOracleOnLongLists) { ExpectRandomRequestsAgree(1, 12'000, 300, {}); }

TEST(Ranking, EqualsTheOracleOverManySegmentsWithStems) {
  ExpectRandomRequestsAgree(2, 2500, 700,
                            {.analyzer = Analyzer::kEnglish, .segment_bytes = 60'000});
}

TEST(Ranking, EqualsTheOracleOnShortLists) { ExpectRandomRequestsAgree(3, 100, 3000, {}); }

// Most blocks have a low bound here, and a few a high one, so a wrong skip loses a hit.
TEST(Ranking, EqualsTheOracleWhenFewBlocksStandOut) {
  constexpr size_t kWords = 10;
  RandomCorpus random(4);
  const Site site;
  std::map<RowId, Video> rows;
  for (RowId id = 0; id < 8000; ++id) {
    std::string& title = *rows[id].mutable_title();
    const bool stands_out = random.OneIn(150);
    for (size_t word = 0; word < kWords; ++word) {
      const size_t times = stands_out ? random.Below(6) : random.OneIn(2 + word) ? 1 : 0;
      for (size_t i = 0; i < std::max<size_t>(times, 1); ++i) {
        title += times == 0 ? "other " : Concat("w", word, " ");
      }
    }
  }
  Site::Load(site.fs, rows);
  const Index index = site.Build();
  const Oracle oracle(site.Rows(), Analyzer::kStandard);
  for (int i = 0; i < 300 && !HasFailure(); ++i) {
    SearchRequest request{.top = 1 + random.Below(12)};
    for (size_t words = 1 + random.Below(3); words > 0; --words) {
      request.query += Concat(random.OneIn(3) ? "+" : "", "w", random.Below(kWords), " ");
    }
    ExpectAnswersAs(oracle, index, {request, [](const Video&) { return true; }});
  }
}

TEST(Ranking, EqualsTheOraclePastTheCapsOnLengthAndFrequency) {
  const Site site;
  std::map<RowId, Video> rows;
  for (RowId id = 0; id < 300; ++id) {
    for (int i = id % 100 == 7 ? 66'000 + id : 1 + id % 5; i > 0; --i) {
      rows[id].mutable_title()->append("a b ");
    }
  }
  Site::Load(site.fs, rows);
  const Index index = site.Build();
  const Oracle oracle(site.Rows(), Analyzer::kStandard);
  for (const char* const query : {"a", "+a +b", "\"b a\""}) {
    ExpectAnswersAs(oracle, index, {{.query = query}, [](const Video&) { return true; }});
  }
}

TEST(Ranking, IsBm25) {
  const Site site;
  std::map<RowId, Video> rows;
  rows[1].set_title("piano piano solo");
  rows[2].set_title("violin");
  rows[3].set_title("organ solo");
  Site::Load(site.fs, rows);
  const std::vector<Hit> hits = Must(site.Build().Search({.query = "piano"})).hits;
  ASSERT_EQ(hits.size(), 1);
  const double idf = std::log(1 + (3 - 1 + 0.5) / (1 + 0.5));
  EXPECT_NEAR(hits[0].score, idf * 2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2)), 1e-6);
}

}  // namespace
}  // namespace rowloom::test
