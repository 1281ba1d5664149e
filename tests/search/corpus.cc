#include "search/corpus.h"

#include <array>

#include "rowloom/loader.h"

namespace rowloom::test {

std::string RandomCorpus::Word() {
  static constexpr std::array kSpecial = {"舞台", "台湾", "舞",     "台",      "跳舞，台", "网球",
                                          "the",  "Runs", "runner", "running", "w0-w1",    "café"};
  if (OneIn(5)) return kSpecial[Below(kSpecial.size())];
  return Concat("w", Below(size_t{1} << Below(10)));
}

std::string RandomCorpus::Text(size_t words) {
  std::string text;
  for (size_t i = 0; i < words; ++i) text += Word() + (OneIn(12) ? "" : " ");
  return text;
}

Video RandomCorpus::Texts() {
  Video video;
  video.set_title(Text(Below(OneIn(20) ? 120 : 12)));
  video.set_uname(Text(Below(3)));
  while (OneIn(3)) video.add_labels(Text(Below(4)));
  return video;
}

Video RandomCorpus::Stats() {
  Video video;
  video.set_plays(Below(1000));
  if (OneIn(2)) video.set_rating(Below(50) / 10.0);
  return video;
}

std::string RandomCorpus::Clause() {
  std::string clause = OneIn(4) ? "+" : OneIn(7) ? "-" : "";
  if (OneIn(4)) clause += Oracle::kTextFields[Below(3)] + ":";
  if (OneIn(4)) {
    clause += '"' + Text(1 + Below(3)) + '"';
    if (OneIn(3)) clause += Concat("~", Below(5));
  } else {
    clause += Word();
    if (OneIn(6)) clause += "*";
  }
  return OneIn(6) ? Concat(clause, "^", (1 + Below(40)) / 4.0) : clause;
}

RandomCorpus::Request RandomCorpus::NextRequest() {
  static constexpr std::array<size_t, 6> kTops = {1, 3, 10, 10, 100, 100'000};
  Request next{.request = {.top = kTops[Below(kTops.size())],
                           .match = OneIn(5) ? Match::kAll : Match::kAny,
                           .plain = OneIn(10)},
               .filter = [](const Video&) { return true; }};
  for (size_t i = OneIn(40) ? 0 : 1 + Below(OneIn(8) ? 9 : 3); i > 0; --i) {
    next.request.query += Clause() + " ";
  }
  if (OneIn(25)) next.request.query += Text(Below(60));
  if (OneIn(5)) {
    const int64_t least = OneIn(2) ? 990 : 1 + Below(999);
    next.request.filter = Concat("plays >= ", least);
    next.filter = [least](const Video& video) { return video.plays() >= least; };
  } else if (OneIn(8)) {
    next.request.filter = "NOT (rating < 2.5) OR id < -100";
    next.filter = [](const Video& video) { return video.rating() >= 2.5 || video.id() < -100; };
  }
  return next;
}

Site::Site(Database opened)
    : database(std::move(opened)),
      videos(Must(database.OpenTable<Video>(
          "videos",
          {.columns = {{"fs", {"title", "uname", "labels"}}, {"stats", {"plays", "rating"}}}}))),
      fs(Must(videos.column("fs"))),
      stats(Must(videos.column("stats"))) {}

std::map<RowId, Video> Site::Rows(const ViewOptions& options) const {
  std::map<RowId, Video> rows;
  EXPECT_OK(Must(OpenView(videos, options)).Scan([&](RowId id, const Video& video) {
    rows[id] = video;
  }));
  return rows;
}

void Site::Load(const Column<Video>& column, const std::map<RowId, Video>& rows,
                const LoadOptions& options) {
  Loader<Video> loader = Must(BeginLoad(column, options));
  for (const auto& [id, row] : rows) ASSERT_OK(loader.Add(id, row));
  ASSERT_OK(loader.Commit());
}

void Site::Fill(RandomCorpus& corpus, int rows) const {
  std::map<RowId, Video> texts;
  std::map<RowId, Video> numbers;
  for (RowId id = -rows / 4; std::ssize(texts) < rows; ++id) {
    texts[id] = corpus.Texts();
    if (!corpus.OneIn(10)) numbers[id] = corpus.Stats();
  }
  Load(fs, texts);
  Load(stats, numbers);
}

Index Site::Build(IndexOptions options, const std::string& name, const ViewOptions& view) const {
  options.text = Oracle::kTextFields;
  Must(BuildIndex(*feed(view), path(name), options));
  return Must(Index::Open(path(name)));
}

std::string Describe(const SearchRequest& request) {
  return Concat("query: ", request.query, "; filter: ", request.filter, "; top ", request.top,
                request.match == Match::kAll ? "; all" : "", request.plain ? "; plain" : "");
}

void ExpectAnswersAs(const Oracle& oracle, const Index& index,
                     const RandomCorpus::Request& request) {
  SCOPED_TRACE(Describe(request.request));
  std::vector<Hit> expected = oracle.Rank(request.request, request.filter);
  EXPECT_EQ(Must(index.Count(request.request)), expected.size());
  expected.resize(std::min(expected.size(), request.request.top));
  EXPECT_EQ(Must(index.Search(request.request)).hits, expected);
}

}  // namespace rowloom::test
