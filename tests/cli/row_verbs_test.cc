#include <gmock/gmock.h>

#include <csignal>

#include "cli/harness.h"
#include "rowloom/database.h"
#include "rowloom/view.h"
#include "support/status.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class RowVerbs : public CommandTest {
 protected:
  // Imports standard input into table t, and returns the report.
  std::string Import(const std::string& input, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"import", "db", "t", "-"});
    return Succeeds(options, {.input = input});
  }

  std::string Export() const { return Succeeds({"export", "db", "t"}); }

  static std::string PositionIn(const std::string& report) {
    return std::to_string(std::stoull(report.substr(report.find("\"position\":") + 11)));
  }
};

TEST_F(RowVerbs, ImportsAnEncodedArrayAndExportsCsv) {
  Import("[{\"id\":1,\"a\":\"=\xe9\"}]", {"--encoding", "latin1"});
  EXPECT_EQ(Succeeds({"export", "db", "t", "--format", "csv"}), "id,a\n1,\"'=é\"\n");
}

TEST_F(RowVerbs, ImportsAFolderOfHivePartsLessItsBadRecords) {
  Write("part-0", "1\001a\002b\nx\001c\n");
  Write("_SUCCESS", "");
  const Outcome outcome =
      Rowloom({"import", "_db", "t", ".", "--header", "id,tags", "--rejects", "_bad"});
  EXPECT_THAT(outcome.out, HasSubstr(R"("rejected":1,)"));
  EXPECT_EQ(Succeeds({"export", "_db", "t"}), "{\"id\":1,\"tags\":[\"a\",\"b\"]}\n");
}

TEST_F(RowVerbs, ImportGetAndExportKeepIdsExact) {
  Write("a.csv", "id,title\n-5,minus\n6031830000000000001,舞台\n");
  EXPECT_THAT(Succeeds({"import", "db", "t", "a.csv"}),
              StartsWith(R"({"added":2,"changed":0,"unchanged":0,"deleted":0,)"));
  const std::string big = "{\"id\":6031830000000000001,\"title\":\"舞台\"}\n";
  const std::string negative = "{\"id\":-5,\"title\":\"minus\"}\n";
  EXPECT_EQ(Export(), big + negative);
  EXPECT_EQ(Succeeds({"get", "db", "t", "-5", "6031830000000000001"}), negative + big);

  const Outcome partly = Rowloom({"get", "db", "t", "8", "-5", "9"});
  EXPECT_EQ(partly.exit_code, 1);
  EXPECT_EQ(partly.out, negative);
  EXPECT_EQ(partly.err, "rowloom: table 't' has no row with ids 8, 9\n");
  EXPECT_THAT(FailureOf({"export", "db", "t"}, {.output = "/dev/full"}),
              HasSubstr("standard output"));
}

TEST_F(RowVerbs, ImportTakesTheLayoutFromFlags) {
  Import("title\n39: ?\nNA: x\n",
         {"--row-numbers", "--header", "age,job", "--null", "?", "--null", "NA", "--delimiter", ":",
          "--skip-lines", "1", "--format", "csv"});
  EXPECT_EQ(Export(), "{\"id\":1,\"age\":39}\n{\"id\":2,\"job\":\"x\"}\n");
}

TEST_F(RowVerbs, ImportNotesNumbersThatItKeepsAsText) {
  const RunOptions input = {.input = "id\tn\tzip\n1\t1.234,5\t\"12\"\n"};
  const Outcome noted = Rowloom({"import", "db", "other", "-"}, input);
  EXPECT_EQ(noted.exit_code, 0);
  EXPECT_THAT(noted.err, StartsWith("rowloom: note: standard input:2: field 'n' is kept as text"));
  Import(input.input, {"--decimal", "comma", "--text", "zip", "--quotes", "on"});
  EXPECT_EQ(Export(), "{\"id\":1,\"n\":1234.5,\"zip\":\"12\"}\n");
}

TEST_F(RowVerbs, BrokenOutputStopsAVerbAndHarmsNothing) {
  std::string rows;
  for (int id = 1; id <= 30000; ++id) rows += Concat("{\"id\":", id, ",\"a\":\"some text\"}\n");
  Import(rows);
  const std::vector<std::vector<std::string>> verbs = {{"export", "db", "t"},
                                                       {"changes", "db", "t"},
                                                       {"get", "db", "t", "1"},
                                                       {"delete", "db", "t", "0"}};
  // The command inherits what is done with the signal.
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  for (const auto& words : verbs) {
    EXPECT_THAT(FailureOf(words, {.output = "/dev/full"}), HasSubstr("standard output"));
    std::signal(SIGPIPE, SIG_DFL);
    const Outcome killed = Rowloom(words, {.output_is_closed = true});
    EXPECT_EQ(killed.exit_code, 128 + SIGPIPE);
    EXPECT_EQ(killed.err, "");
    std::signal(SIGPIPE, SIG_IGN);
    EXPECT_THAT(FailureOf(words, {.output_is_closed = true}), HasSubstr("standard output"));
  }
  std::signal(SIGPIPE, before);
  EXPECT_TRUE(Export() == rows);
}

TEST_F(RowVerbs, ModesAndGuards) {
  Import("uid,n\n1,1\n2,2\n", {"--id", "uid"});
  Import("uid,n\n1,10\n3,3\n", {"--mode", "backfill"});
  EXPECT_THAT(Import("uid,n\n2,20\n", {"--as-of", "2001-01-01"}), HasSubstr("\"spared\":1"));
  const std::string rows = "{\"uid\":1,\"n\":1}\n{\"uid\":2,\"n\":2}\n{\"uid\":3,\"n\":3}\n";
  EXPECT_EQ(Export(), rows);

  EXPECT_THAT(FailureOf({"import", "db", "t", "-", "--mode", "replace"}), HasSubstr("force"));
  EXPECT_THAT(FailureOf({"import", "db", "t", "-", "--mode", "merge"}), HasSubstr("one of upsert"));
  EXPECT_THAT(FailureOf({"import", "db", "t", "-", "--as-of", "noon"}), HasSubstr("is not a time"));
  EXPECT_EQ(Export(), rows);
  Import("uid,n\n2,20\n", {"--mode", "replace", "--force"});
  EXPECT_EQ(Export(), "{\"uid\":2,\"n\":20}\n");
}

TEST_F(RowVerbs, ChangesListLoadsAndDeletes) {
  const std::string first = PositionIn(Import("id,a\n1,x\n-2,y\n"));
  const std::string second = PositionIn(Import("id,e\n1,0.5\n", {"--column", "eb"}));
  const std::string third = PositionIn(Succeeds({"delete", "db", "t", "-2"}));
  const auto line = [](const std::string& position, RowId id, const std::string& column) {
    return Concat("{\"position\":", position, ",\"id\":", id, ",\"cf_changed\":[\"", column,
                  "\"]}\n");
  };
  const std::string later = line(second, 1, "eb") + line(third, -2, "main");
  EXPECT_EQ(Succeeds({"changes", "db", "t", "--from", first}), later);
  EXPECT_EQ(Succeeds({"changes", "db", "t"}).size(),
            (line(first, 1, "main") + line(first, -2, "main") + later).size());
  EXPECT_EQ(Succeeds({"changes", "db", "t", "--from", third}), "");
  EXPECT_THAT(FailureOf({"changes", "db", "t", "--from", "999"}), HasSubstr("999"));
  EXPECT_EQ(Export(), "{\"id\":1,\"a\":\"x\",\"e\":0.5}\n");
}

TEST_F(RowVerbs, ReadsColumnsAndSavedViews) {
  Import("id,a\n1,x\n2,y\n");
  Import("id,n\n2,5\n", {"--column", "stats"});
  EXPECT_EQ(Succeeds({"export", "db", "t", "--columns", "stats"}), "{\"id\":2,\"n\":5}\n");
  ASSERT_OK(SaveView(Must(Must(Database::Open(folder() / "db")).OpenTable("t")), "plain",
                     {.columns = {"main"}}));
  EXPECT_EQ(Succeeds({"get", "db", "t", "2", "--view", "plain"}), "{\"id\":2,\"a\":\"y\"}\n");
  EXPECT_THAT(FailureOf({"export", "db", "t", "--view", "fancy"}), HasSubstr("'fancy'"));
  EXPECT_THAT(FailureOf({"export", "db", "other"}), HasSubstr("'other'"));
}

TEST_F(RowVerbs, AFailureLeavesNoDatabaseBehind) {
  const RunOptions bad = {.input = "{\"id\":1}\n{\"id\":\n"};
  EXPECT_THAT(FailureOf({"import", "new/db/", "t", "-"}, bad), HasSubstr("standard input:2: "));
  EXPECT_THAT(FailureOf({"import", "db", "t", "absent.csv"}), HasSubstr("absent.csv"));
  for (const std::string verb : {"export", "changes"}) FailureOf({verb, "db", "t"});
  for (const std::string verb : {"get", "delete"}) FailureOf({verb, "db", "t", "1"});
  EXPECT_THAT(Must(ListFolder(folder())), testing::IsEmpty());

  ASSERT_OK(CreateFolders(folder() / "db"));
  FailureOf({"import", "db", "t", "-"}, bad);
  EXPECT_THAT(Must(ListFolder(folder() / "db")), testing::IsEmpty());

  Import("id,a\n1,x\n");
  FailureOf({"import", "db", "t", "-"}, bad);
  EXPECT_EQ(Export(), "{\"id\":1,\"a\":\"x\"}\n");
}

}  // namespace
}  // namespace rowloom::test
