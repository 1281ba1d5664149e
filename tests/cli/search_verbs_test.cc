#include <gmock/gmock.h>

#include "cli/harness.h"

namespace rowloom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

// The whole numbers that follow a key, in all the output.
std::vector<int64_t> NumbersAt(const std::string& key, const std::string& output) {
  const std::string before = '"' + key + "\":";
  std::vector<int64_t> numbers;
  for (size_t at = 0; (at = output.find(before, at)) != std::string::npos;) {
    numbers.push_back(std::stoll(output.substr(at += before.size())));
  }
  return numbers;
}

class SearchVerbs : public CommandTest {
 protected:
  void SetUp() override {
    Write("videos.jsonl", R"({"id":9007199254740993,"title":"高燃舞台演绎B站最美的夜","plays":900}
{"id":2,"title":"台湾 piano","uname":"ann","plays":10}
{"id":-3,"title":"Pianos played","uname":"piano bob","plays":5000}
)");
    Succeeds({"import", "db", "videos", "videos.jsonl"});
    EXPECT_THAT(Succeeds({"build", "db", "videos", "idx", "--text", "title,uname"}),
                StartsWith(R"({"documents":3,)"));
  }

  std::vector<int64_t> Ids(std::vector<std::string> words) const {
    words.insert(words.begin(), {"search", "idx"});
    return NumbersAt("id", Succeeds(words));
  }
};

TEST_F(SearchVerbs, PrintsHitsOrACount) {
  EXPECT_THAT(Succeeds({"search", "idx", "舞台"}),
              MatchesRegex(R"(\{"hits":\[\{"id":9007199254740993,"score":[0-9.]+\}\],)"
                           R"("micros":[0-9.]+\}.)"));
  EXPECT_THAT(Succeeds({"search", "idx", "absent"}), StartsWith(R"({"hits":[],)"));
  EXPECT_THAT(Succeeds({"search", "idx", "piano", "--count", "--repeat", "5"}),
              MatchesRegex(R"(\{"count":2,"micros":[0-9.]+\}.)"));
}

TEST_F(SearchVerbs, OptionsShapeTheSearch) {
  EXPECT_THAT(Ids({"piano"}), ElementsAre(2, -3));
  EXPECT_THAT(Ids({"piano", "--top", "1"}), ElementsAre(2));
  EXPECT_THAT(Ids({"piano", "--filter", "plays > 1000"}), ElementsAre(-3));
  EXPECT_THAT(Ids({"piano bob", "--match", "all"}), ElementsAre(-3));
  EXPECT_THAT(Ids({"-ann piano"}), ElementsAre(-3));
  EXPECT_THAT(Ids({"\"舞台", "--plain"}), ElementsAre(9007199254740993, 2));
}

TEST_F(SearchVerbs, OptionsShapeTheBuild) {
  Succeeds({"build", "db", "videos", "idx", "--text", "title", "--analyzer", "english", "--threads",
            "3", "--columns", "main"});
  EXPECT_THAT(Ids({"playing", "--filter", "uname LIKE '%bob'"}), ElementsAre(-3));
  int64_t documents = 0;
  for (const char* const shard : {"0/2", "1/2"}) {
    documents += NumbersAt("documents", Succeeds({"build", "db", "videos", "part", "--text",
                                                  "title", "--shard", shard}))[0];
  }
  EXPECT_EQ(documents, 3);
}

TEST_F(SearchVerbs, DbCatchesUpWithTheTable) {
  Write("more.jsonl", R"({"id":4,"title":"piano","new_field":1})");
  Succeeds({"import", "db", "videos", "more.jsonl"});
  Succeeds({"delete", "db", "videos", "2"});
  EXPECT_THAT(Ids({"title:piano"}), ElementsAre(2));
  EXPECT_THAT(Ids({"title:piano", "--db", "db"}), ElementsAre(4));

  Succeeds({"import", "other", "videos", "videos.jsonl"});
  EXPECT_THAT(FailureOf({"search", "idx", "piano", "--db", "other"}), HasSubstr("another table"));
}

TEST_F(SearchVerbs, AnswersAFileOfQueriesInOrder) {
  const std::string lines =
      "\xef\xbb\xbf{\"query\":\"piano\",\"kind\":1}\r\n\r\n{\"query\":\"\"}\n{\"query\":\"ann\"}";
  Write("queries.jsonl", lines);
  for (const char* const path : {"queries.jsonl", "-"}) {
    EXPECT_THAT(NumbersAt("count", Succeeds({"search", "idx", "--queries", path, "--count"},
                                            {.input = lines})),
                ElementsAre(2, 0, 1));
  }
}

TEST_F(SearchVerbs, ABadLineOfQueriesIsNamed) {
  const auto failure = [&](const std::string& line) {
    Write("q.jsonl", "\n" + line);
    return FailureOf({"search", "idx", "--queries", "q.jsonl"});
  };
  EXPECT_THAT(failure("piano"), HasSubstr("q.jsonl:2: this is not JSON"));
  EXPECT_THAT(failure(R"({"q":"piano"})"), HasSubstr("q.jsonl:2: expected an object whose key"));
  EXPECT_THAT(failure("{\"query\":\"caf\xe9\"}"), HasSubstr("q.jsonl:2: this is not UTF-8"));
  EXPECT_THAT(failure(R"({"query":"a \"b"})"), HasSubstr("q.jsonl:2: query, column 3"));
  EXPECT_THAT(FailureOf({"search", "idx", "--queries", "absent"}), HasSubstr("cannot read absent"));
  EXPECT_THAT(FailureOf({"search", "idx", "--queries", "db"}), HasSubstr("cannot read db"));
}

TEST_F(SearchVerbs, MistakesAreNamedAndChangeNothing) {
  const auto build = [&](const std::string& option, const std::string& value) {
    return FailureOf({"build", "db", "videos", "idx", "--text", "title", option, value});
  };
  EXPECT_THAT(build("--shard", "2/2"), HasSubstr("from 0 to N - 1"));
  EXPECT_THAT(build("--shard", "1"), HasSubstr("from 0 to N - 1"));
  EXPECT_THAT(build("--analyzer", "englsh"), HasSubstr("did you mean 'english'"));
  EXPECT_THAT(build("--text", "titel"), HasSubstr("did you mean 'title'"));
  EXPECT_THAT(FailureOf({"build", "db", "videos", "idx"}), HasSubstr("--text"));
  EXPECT_THAT(FailureOf({"search", "idx"}), HasSubstr("QUERY"));
  EXPECT_THAT(FailureOf({"search", "nowhere", "a"}), HasSubstr("no search package in nowhere"));
  EXPECT_THAT(FailureOf({"search", "idx", "a", "--filter", "plays >"}), HasSubstr("column 8"));
  EXPECT_THAT(Ids({"piano"}), ElementsAre(2, -3));
}

}  // namespace
}  // namespace rowloom::test
