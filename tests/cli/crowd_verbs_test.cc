#include <gmock/gmock.h>

#include "cli/harness.h"
#include "rowloom/database.h"
#include "rowloom/view.h"
#include "support/status.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

std::string Answer(RowId id, bool match) {
  return Concat(R"({"id":)", id, R"(,"match":)", match ? "true" : "false", "}\n");
}

class CrowdVerbsTest : public CommandTest {
 protected:
  CrowdVerbsTest() {
    Import(R"({"id":1,"age":17,"city":"上海","likes":["go","tea"]}
              {"id":-2,"age":30,"city":"Oslo"}
              {"id":9007199254740993,"age":25,"likes":["tea"]}
              {"id":4,"city":"Oslo"})");
  }

  void Import(const std::string& lines, const std::string& column = "main") const {
    Write("users.jsonl", lines);
    Succeeds({"import", "db", "users", "users.jsonl", "--column", column});
  }

  std::string Select(std::vector<std::string> words) const {
    words.insert(words.begin(), {"crowd", "select", "db", "users"});
    return Succeeds(words);
  }
};

TEST_F(CrowdVerbsTest, SelectCountsOrLists) {
  EXPECT_THAT(Select({"age >= 18", "--repeat", "5"}),
              MatchesRegex(R"(\{"count":2,"micros":[0-9.]+,"load_micros":[0-9.]+\}.)"));
  EXPECT_EQ(Select({"NOT (age < 18)", "--ids"}), "-2\n9007199254740993\n");
  EXPECT_EQ(Select({"likes = 'tea' EXCEPT city = '上海'", "--ids"}), "9007199254740993\n");
  EXPECT_EQ(Select({"age > 99", "--ids"}), "");
}

TEST_F(CrowdVerbsTest, SelectReadsAViewOrColumns) {
  Import(R"({"id":4,"spent":5})", "stats");
  EXPECT_EQ(Select({"TRUE", "--ids", "--columns", "stats,main"}), "4\n");
  ASSERT_OK(SaveView(Must(Must(Database::Open(folder() / "db")).OpenTable("users")), "adults",
                     {.filter = "age >= 18"}));
  EXPECT_EQ(Select({"city = 'Oslo'", "--ids", "--view", "adults"}), "-2\n");
}

TEST_F(CrowdVerbsTest, SavedCrowdsAreChecked) {
  EXPECT_THAT(Select({"age < 28", "--save", "young"}),
              HasSubstr(R"("crowd":"young","number":1,"version":1,"rollout":100,"live":false)"));
  EXPECT_EQ(Select({"crowd('young') AND age < 18", "--save", "minors", "--ids"}), "1\n");
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "young == 1 && tag_2 == 0", "1", "9007199254740993",
                      "-2", "9007199254740992"}),
            Answer(1, false) + Answer(9007199254740993, true) + Answer(-2, false) +
                Answer(9007199254740992, false));
  Select({"age < 28", "--save", "young", "--rollout", "0"});
  EXPECT_THAT(Select({"TRUE", "--save", "young"}), HasSubstr(R"("version":3,"rollout":0,)"));
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "young", "1"}), Answer(1, false));
}

TEST_F(CrowdVerbsTest, ALiveCrowdShowsLaterImportsAndDeletes) {
  Select({"city = 'Oslo'", "--save", "live", "--live"});
  Select({"city = 'Oslo'", "--save", "fixed"});
  Import(R"({"id":5,"city":"Oslo"})");
  Succeeds({"delete", "db", "users", "4"});
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "live", "4", "5"}),
            Answer(4, false) + Answer(5, true));
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "fixed", "4", "5"}),
            Answer(4, true) + Answer(5, false));
  Import(R"({"id":6,"city":"Oslo"})");
  EXPECT_THAT(Select({"crowd('live')"}), StartsWith(R"({"count":3,)"));
}

TEST_F(CrowdVerbsTest, CheckWorksWhileAnotherProcessHoldsTheDatabase) {
  Select({"age < 18", "--save", "live", "--live"});
  Select({"age < 18", "--save", "fixed"});
  const Database held = Must(Database::Open(folder() / "db"));
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "fixed", "1"}), Answer(1, true));
  const Outcome outcome = Rowloom({"crowd", "check", "db", "live", "1"});
  EXPECT_EQ(outcome.out, Answer(1, true));
  EXPECT_THAT(outcome.err, HasSubstr("as last published"));
}

TEST_F(CrowdVerbsTest, CheckReadsIdsFromAFile) {
  Select({"age < 18", "--save", "minors"});
  Write("ids.txt",
        "\xef\xbb\xbf"
        "1\r\n\r\n -2 \r\"4\",");
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "minors", "--ids", "ids.txt"}),
            Answer(1, true) + Answer(-2, false) + Answer(4, false));
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "minors", "4", "--ids", "-"}, {.input = "1\n"}),
            Answer(4, false) + Answer(1, true));
  Write("ids.txt", "1\n9.00720E+15\n");
  EXPECT_THAT(FailureOf({"crowd", "check", "db", "minors", "--ids", "ids.txt"}),
              HasSubstr("ids.txt:2: '9.00720E+15' is not an id"));
  for (const char* unreadable : {"absent.txt", "db"}) {
    EXPECT_THAT(FailureOf({"crowd", "check", "db", "minors", "--ids", unreadable}),
                HasSubstr(Concat("cannot read ", unreadable)));
  }
}

TEST_F(CrowdVerbsTest, MistakesAreNamedAndSaveNothing) {
  EXPECT_THAT(FailureOf({"crowd", "check", "nowhere", "c", "1"}), HasSubstr("no database"));
  EXPECT_THAT(FailureOf({"crowd", "check", "db", "c == 0", "1"}), HasSubstr("no crowd"));
  EXPECT_THAT(FailureOf({"crowd", "select", "db", "users", "age >> 3", "--save", "c"}),
              HasSubstr("column 6"));
  EXPECT_THAT(
      FailureOf({"crowd", "select", "db", "users", "TRUE", "--save", "c", "--rollout", "101"}),
      HasSubstr("0 to 100"));
  EXPECT_THAT(FailureOf({"crowd", "select", "db", "users", "TRUE", "--live"}), HasSubstr("--save"));
  EXPECT_THAT(FailureOf({"crowd", "check", "db", "c == 0", "1"}), HasSubstr("no crowd 'c'"));
  EXPECT_THAT(FailureOf({"crowd", "check", "db", "c"}), HasSubstr("--ids FILE"));
}

}  // namespace
}  // namespace rowloom::test
