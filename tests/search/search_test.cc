// The query language, edge cases and damage, through the public API.

#include <filesystem>
#include <set>

#include "search/corpus.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;
using Ids = std::set<RowId>;

std::string Repeated(std::string_view text, size_t times) {
  std::string repeated;
  while (times-- > 0) repeated += text;
  return repeated;
}

class SearchTest : public testing::Test {
 protected:
  // The titles get ids 1, 2, ..., and as many plays.
  void Given(const std::vector<std::string>& titles, Analyzer analyzer = Analyzer::kStandard) {
    RowId id = 0;
    for (const std::string& title : titles) {
      Video video;
      video.set_title(title);
      video.set_plays(++id);
      ASSERT_OK(site_.videos.Put(id, video));
    }
    index_ = site_.Build({.analyzer = analyzer});
  }

  Ids Find(const std::string& query, SearchRequest request = {}) {
    request.query = query;
    Ids ids;
    for (const Hit& hit : Must(index_->Search(request)).hits) ids.insert(hit.id);
    EXPECT_EQ(Must(index_->Count(request)), ids.size()) << query;
    return ids;
  }
  RowId Best(const std::string& query) { return Must(index_->Search({query})).hits.at(0).id; }

  testing::AssertionResult Refuses(const SearchRequest& request, const std::string& message) {
    return Fails(index_->Search(request), StatusCode::kInvalidArgument, message);
  }

  Site site_;
  std::optional<Index> index_;
};

TEST_F(SearchTest, Operators) {
  Given({"red fox", "red wine", "fox, red", "red quick fox", "Foxglove"});
  EXPECT_EQ(Find("wine quick"), (Ids{2, 4}));
  EXPECT_EQ(Find("+red +fox"), (Ids{1, 3, 4}));
  EXPECT_EQ(Find("red fox", {.match = Match::kAll}), (Ids{1, 3, 4}));
  EXPECT_EQ(Find("+wine fox"), Ids{2});
  EXPECT_EQ(Find("red -fox"), Ids{2});
  EXPECT_EQ(Find("-red"), Ids{5});
  EXPECT_EQ(Find("\"red fox\""), Ids{1});
  EXPECT_EQ(Find("\"red fox\"~1"), (Ids{1, 4}));
  EXPECT_EQ(Find("\"red fox\"~2"), (Ids{1, 3, 4}));
  EXPECT_EQ(Find("\"red red\"~9"), Ids{});
  EXPECT_EQ(Find("FOX*"), (Ids{1, 3, 4, 5}));
  EXPECT_EQ(Find("title:wine uname:fox"), Ids{2});
  EXPECT_EQ(Best("wine quick"), 2);
  EXPECT_EQ(Best("wine title:quick^2"), 4);
  EXPECT_EQ(Find("red", {.filter = "plays BETWEEN 2 AND 3"}), (Ids{2, 3}));
  EXPECT_EQ(Find("", {.filter = "plays > 3"}), (Ids{4, 5}));
  EXPECT_EQ(Find("-wine \"quick^", {.plain = true}), (Ids{2, 4}));
}

TEST_F(SearchTest, AChineseWordMatchesOnlyAsWritten) {
  Given({"高燃舞台演绎B站最美的夜", "台湾", "跳舞，台湾", "待处理", "网球跟滑雪", "网球滑雪"});
  EXPECT_EQ(Find("舞台"), Ids{1});
  EXPECT_EQ(Find("b站"), Ids{1});
  EXPECT_EQ(Find("处理"), Ids{4});
  EXPECT_EQ(Find("网球滑雪"), (Ids{5, 6}));
  EXPECT_EQ(Find("+网球滑雪"), Ids{6});
  EXPECT_EQ(Find("\"网球滑雪\"~1"), (Ids{5, 6}));
  EXPECT_EQ(Find("舞台", {.plain = true}), (Ids{1, 2, 3}));
  EXPECT_EQ(Find("舞台", {.match = Match::kAll, .plain = true}), Ids{1});
}

TEST_F(SearchTest, EnglishMatchesByStem) {
  Given({"She runs", "running water", "The Who"}, Analyzer::kEnglish);
  EXPECT_EQ(Find("run"), (Ids{1, 2}));
  EXPECT_EQ(Find("running*"), (Ids{1, 2}));
  EXPECT_EQ(Find("\"the who\""), Ids{3});
  EXPECT_EQ(Best("the water"), 2);
}

TEST_F(SearchTest, PunctuationThatIsNoOperatorStaysText) {
  Given({"std::map at 12:30", "e-mail C++", "Alien: Covenant", "mail e"});
  EXPECT_EQ(Find("+std::map +12:30"), Ids{1});
  EXPECT_EQ(Find("e-mail"), Ids{2});
  EXPECT_EQ(Find("c++"), Ids{2});
  EXPECT_EQ(Find("Alien: Covenant"), Ids{3});
}

TEST_F(SearchTest, APhraseDoesNotSpanElementsOfAList) {
  Video video;
  video.add_labels("new");
  video.add_labels("york times");
  ASSERT_OK(site_.fs.Put(1, video));
  Given({});
  EXPECT_EQ(Find("\"york times\""), Ids{1});
  EXPECT_EQ(Find("\"new york\"~100"), Ids{});
}

TEST_F(SearchTest, EmptyTablesFieldsAndQueries) {
  Given({});
  EXPECT_EQ(index_->size(), 0);
  EXPECT_EQ(Find("a -b \"c d\" e*", {.filter = "plays > 1"}), Ids{});
  EXPECT_TRUE(Fails(index_->Fetch(1), StatusCode::kNotFound));
  Given({"", " ... "});
  EXPECT_EQ(Find("a*"), Ids{});
  EXPECT_EQ(Find("-a"), (Ids{1, 2}));
  Given({"a"});
  for (const char* const query : {"", " \t", "?!", "\"\""}) EXPECT_EQ(Find(query), Ids{});
  EXPECT_TRUE(Must(index_->Search({.query = "a", .top = 0})).hits.empty());
  EXPECT_EQ(Find("a", {.top = SIZE_MAX}), Ids{1});
  EXPECT_TRUE(Fails(Index::Open(site_.path("absent")), StatusCode::kNotFound, "no search package"));
}

TEST_F(SearchTest, VeryLongTokensAndQueries) {
  const std::string token(60'000, 'x');
  Given({token, token + "y", std::string(3'000'000, 'z') + " end", Repeated("la ", 2000)});
  EXPECT_EQ(Find(token), Ids{1});
  EXPECT_EQ(Find(token + "*"), (Ids{1, 2}));
  EXPECT_EQ(Find("+zzz* +end"), Ids{3});
  EXPECT_EQ(Find('"' + Repeated("la ", 1024) + '"'), Ids{4});
  EXPECT_EQ(Find('"' + Repeated("la ", 1024) + "\"~100"), Ids{4});
  std::string many = "end";
  for (int i = 1; i < 1024; ++i) many += Concat(" w", i);
  EXPECT_EQ(Find(many), Ids{3});
  EXPECT_TRUE(Refuses({many + " more"}, "1024 words"));
  EXPECT_TRUE(Refuses({token + token}, "65536 bytes"));
  EXPECT_TRUE(Refuses({Repeated("a* ", 33)}, "32 prefixes"));
}

TEST_F(SearchTest, MalformedQueriesAndFiltersNameThePlace) {
  Given({"a"});
  EXPECT_TRUE(Refuses({"舞台 \"a b"}, "column 4, near '\"a b': this quote is never closed"));
  EXPECT_TRUE(Refuses({"a +"}, "column 3"));
  EXPECT_TRUE(Refuses({"a title:"}, "column 3"));
  EXPECT_TRUE(Refuses({"a titel:b"}, "did you mean 'title'"));
  EXPECT_TRUE(Refuses({"\"a b\"~x"}, "column 6"));
  EXPECT_TRUE(Refuses({"\"a b\"~101"}, "from 0 to 100"));
  EXPECT_TRUE(Refuses({"a~2"}, "column 2"));
  EXPECT_TRUE(Refuses({"a*b"}, "* may only end a word"));
  for (const char* const query : {"a^", "a^-1", "a^nan", "a^1e99", "a^2x"}) {
    EXPECT_TRUE(Refuses({query}, "column 2"));
  }
  EXPECT_TRUE(Refuses({"a\xff"}, "not UTF-8"));
  EXPECT_TRUE(Refuses({"a", "plays > > 1"}, "column 9"));
  EXPECT_TRUE(Refuses({"a", "playz > 1"}, "did you mean 'plays'"));
  EXPECT_TRUE(Refuses({"a", "title = 'a'"}, "indexed as text"));
}

TEST_F(SearchTest, AnyStringOfOperatorsIsAnsweredOrRefused) {
  Given({"a b 舞台"});
  const std::vector<std::string> pieces = {"a", "b", "舞", " ", "\"", "+",  "-",      "*",
                                           "~", "^", ":",  "2", ".",  "\\", "title:", {'\0'}};
  RandomCorpus random(1);
  for (int i = 0; i < 20'000; ++i) {
    std::string query;
    while (!random.OneIn(6)) query += pieces[random.Below(pieces.size())];
    if (!index_->Search({query}).ok()) {
      ASSERT_TRUE(Refuses({query}, "query, column ")) << query;
    }
    ASSERT_OK(index_->Search({.query = query, .plain = true}));
  }
}

TEST_F(SearchTest, AnOpenIndexOutlivesItsFiles) {
  Given({"first"});
  const Index old = *index_;
  for (int i = 0; i < 3; ++i) Given({"later"});
  EXPECT_EQ(Must(old.Count({"first"})), 1);
  EXPECT_EQ(Find("first"), Ids{});
}

// Touches every part of a package that RandomCorpus filled.
absl::StatusOr<std::string> ReadEverything(const Path& folder) {
  ASSIGN_OR_RETURN(const Index index, Index::Open(folder));
  std::string answers;
  for (const char* const query :
       {"w0-w*", "w0-r*", "w0-t*", "w0-c*", "\"舞台 网球 跳 湾\"~9", "-x"}) {
    ASSIGN_OR_RETURN(const SearchResult result,
                     index.Search({query, "plays > 1 OR rating > 1 OR id > 1", SIZE_MAX}));
    for (const Hit& hit : result.hits) answers += Concat(hit.id, ":", hit.score, " ");
  }
  for (RowId id = -750; id < 2250; id += 150) {
    ASSIGN_OR_RETURN(const std::string document, index.Fetch(id));
    answers += document;
  }
  return answers;
}

TEST(Damage, AFlippedByteOrACutFileGivesDataLoss) {
  RandomCorpus corpus(1);
  const Site site;
  site.Fill(corpus, 3000);
  site.Build();
  const std::string sound = Must(ReadEverything(site.path()));
  for (const char* const name : {"CURRENT", "v1/MANIFEST", "v1/segment-0"}) {
    const Path path = site.path() / name;
    const std::string bytes = Must(ReadFile(path));
    for (size_t i = 0; i < 200; ++i) {
      const size_t offset = i < 32 ? bytes.size() - 1 - i : corpus.Below(bytes.size() * 3 / 4);
      FlipByte(path, offset);
      ASSERT_TRUE(Fails(ReadEverything(site.path()), StatusCode::kDataLoss, name)) << offset;
      FlipByte(path, offset);
    }
    for (const size_t size : {size_t{0}, bytes.size() / 2, bytes.size() - 1}) {
      WriteFile(path, bytes.substr(0, size));
      EXPECT_TRUE(Fails(ReadEverything(site.path()), StatusCode::kDataLoss, name)) << size;
    }
    WriteFile(path, bytes);
  }
  EXPECT_EQ(Must(ReadEverything(site.path())), sound);
}

TEST(Damage, AMissingOrMisplacedSegmentGivesDataLoss) {
  RandomCorpus corpus(1);
  const Site site;
  site.Fill(corpus, 100);
  site.Build({.segment_bytes = 2000});
  const Path version = site.path() / "v1";
  ASSERT_OK(Rename(version / "segment-1", version / "segment-0"));
  std::filesystem::copy(version / "segment-0", version / "segment-1");
  EXPECT_TRUE(Fails(Index::Open(site.path()), StatusCode::kDataLoss, "segment-0"));
  ASSERT_OK(RemoveAll(version / "segment-0"));
  EXPECT_TRUE(Fails(Index::Open(site.path()), StatusCode::kDataLoss, "segment-0"));
}

}  // namespace
}  // namespace rowloom::test
