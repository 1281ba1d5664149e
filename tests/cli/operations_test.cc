// Each test runs twice: with the command alone, and with this process as the database's host.

#include <gmock/gmock.h>

#include <csignal>

#include "cli/harness.h"
#include "rowloom/commands.h"
#include "support/status.h"

namespace rowloom::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Operations : public CommandTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    if (GetParam()) socket_ = Must(ServeCommands(Must(Database::Open(folder() / "db"))));
    Write("video.proto", R"(syntax = "proto3";
        message Video { int64 id = 1; string title = 2; optional int64 plays = 3; string by = 4; })");
    Write("site.txtpb", R"(table { name: "t" proto: "video.proto" message: "Video"
        column { name: "fs" field: ["title", "by"] } column { name: "stats" field: "plays" }
        index { folder: "idx" text: "title" } })");
    EXPECT_EQ(Succeeds({"apply", "db", "site.txtpb"}),
              R"({"changes":[{"action":"create_table","table":"t"},)"
              R"({"action":"build_index","table":"t","name":"idx"}]})"
              "\n");
    EXPECT_EQ(Put({R"({"id":1,"title":"piano","plays":500})", R"({"id":2,"title":"cats"})"}),
              "{\"rows\":2,\"position\":1}\n");
  }

  static std::vector<std::string> On(const std::string& verb, std::vector<std::string> words) {
    words.insert(words.begin(), {verb, "db", "t"});
    return words;
  }
  std::string Put(std::vector<std::string> words) const {
    return Succeeds(On("put", std::move(words)));
  }
  std::string Refused(std::vector<std::string> words) const {
    return FailureOf(On("put", std::move(words)));
  }
  std::string Get(const std::string& id) const { return Succeeds(On("get", {id})); }

 private:
  std::optional<CommandSocket> socket_;
};

INSTANTIATE_TEST_SUITE_P(, Operations, testing::Bool(),
                         [](const auto& each) { return each.param ? "InHost" : "Alone"; });

TEST_P(Operations, PutIsOneBatch) {
  const std::string before = Succeeds(On("export", {}));
  EXPECT_THAT(FailureOf(On("put", {}), {.input = "{\"id\":3}\n{\"id\":4,\"titel\":\"x\"}\n"}),
              HasSubstr("standard input:2: field 'titel'"));
  EXPECT_THAT(Refused({R"({"id":3})", R"({"id":1})", "--if-absent"}), HasSubstr("row 1"));
  EXPECT_THAT(Refused({R"({"id":3,"plays":1})", "--column", "fs"}), HasSubstr("not in column"));
  std::string too_many;
  for (int id = 0; id <= 100'000; ++id) too_many += Concat("{\"id\":", id, "}\n");
  EXPECT_THAT(FailureOf(On("put", {}), {.input = too_many}), HasSubstr("up to 100000 rows"));
  EXPECT_EQ(Succeeds(On("export", {})), before);

  Succeeds(On("put", {"--patch"}),
           {.input = "{\"id\":1,\"by\":\"Ann\"}\n{\"id\":1,\"plays\":null}"});
  EXPECT_EQ(Get("1"), "{\"id\":1,\"title\":\"piano\",\"by\":\"Ann\"}\n");
  Put({R"({"id":1,"title":"organ"})", "--column", "fs"});
  EXPECT_THAT(Get("1"), AllOf(HasSubstr("organ"), testing::Not(HasSubstr("Ann"))));
}

TEST_P(Operations, PutTakesConditions) {
  const std::string row = R"({"id":1,"plays":501})";
  EXPECT_THAT(Refused({row, "--if-version", "1"}), HasSubstr("name its column"));
  EXPECT_THAT(Refused({row, row, "--column", "stats", "--if-version", "1"}), HasSubstr("one row"));
  Put({row, "--column", "stats", "--if-version", "1", "--source-version", "40"});
  EXPECT_THAT(Succeeds(On("get", {"1", "--versions"})),
              HasSubstr(R"("by":""},"cells":[{"column":"fs","version":1},)"
                        R"({"column":"stats","version":2,"source_version":40}]})"));
  const std::string next = R"({"id":1,"plays":0})";
  Refused({next, "--column", "stats", "--if-version", "1"});
  Refused({next, "--column", "stats", "--source-version", "39"});
  Refused({next, "--column", "stats", "--if-equal", next});
  Put({next, "--column", "stats", "--if-equal", row, "--silent"});
  EXPECT_THAT(Get("1"), HasSubstr("\"plays\":0"));
  EXPECT_EQ(Succeeds(On("changes", {"--from", "2"})), "");
}

TEST_P(Operations, PutNeverDropsAFieldOfAnInferredTable) {
  Succeeds({"import", "db", "loose", "-"}, {.input = R"({"id":1,"a":{"b":1}})"});
  EXPECT_THAT(FailureOf({"put", "db", "loose", R"({"id":1,"c":2})"}), HasSubstr("field 'c'"));
  EXPECT_THAT(FailureOf({"put", "db", "loose", R"({"id":1,"a":{"c":2}})"}),
              HasSubstr("no field 'c'"));
}

TEST_P(Operations, ImportReadsTheUsersFilesAndInput) {
  Write("a.csv", "id,plays\n1,7\n");
  EXPECT_THAT(
      Succeeds(On("import", {"a.csv", "-", "--column", "stats", "--silent", "--memory", "64M"}),
               {.input = "id,plays\n2,8\n"}),
      StartsWith(R"({"added":0,"changed":2,)"));
  EXPECT_EQ(Succeeds(On("changes", {"--from", "1"})), "");
  EXPECT_EQ(FailureOf(On("import", {"b.csv"})),
            "rowloom: cannot read b.csv: No such file or directory\n");
  EXPECT_THAT(FailureOf(On("import", {"a.csv", "--memory", "64"})), HasSubstr("such as 512M"));

  std::string many;
  for (int id = 0; id < 40'000; ++id) many += Concat("{\"id\":", id, ",\"n\":", id * 7, "}\n");
  Succeeds({"import", "db", "many", "/dev/stdin"}, {.input = many});
  EXPECT_TRUE(Succeeds({"export", "db", "many"}) == many);
}

TEST_P(Operations, AConsumerMovesOnlyPastWhatWasWritten) {
  const std::vector<std::string> read = On("changes", {"--consumer", "mail"});
  EXPECT_THAT(FailureOf(read, {.output = "/dev/full"}), HasSubstr("standard output"));
  EXPECT_EQ(Rowloom(read, {.output_is_closed = true}).exit_code, 128 + SIGPIPE);
  EXPECT_THAT(Succeeds(On("consumers", {})),
              StartsWith(R"({"name":"mail","position":0,"lag_rows":2,)"));
  EXPECT_THAT(Succeeds(read), StartsWith(R"({"position":1,"id":1,)"));
  EXPECT_EQ(Succeeds(read), "");

  Succeeds(On("delete", {"1", "--column", "stats"}));
  Put({R"({"id":1,"title":"organ"})", "--column", "fs"});
  EXPECT_EQ(Succeeds(On("changes", {"--from", "1", "--columns", "stats"})),
            "{\"position\":2,\"id\":1,\"cf_changed\":[\"stats\"]}\n");
  EXPECT_EQ(Succeeds(On("changes", {"--consumer", "mail", "--coalesce"})),
            "{\"position\":3,\"id\":1,\"cf_changed\":[\"stats\",\"fs\"]}\n");
  Succeeds(On("consumers", {"--drop", "mail"}));
  EXPECT_EQ(Succeeds(On("consumers", {})), "");
}

TEST_P(Operations, FollowSeesLaterWritesAndEndsWithItsReader) {
  Running follower(folder(), On("changes", {"--follow", "--from", "0"}));
  EXPECT_THAT(follower.ReadLine(), HasSubstr("\"id\":1"));
  EXPECT_THAT(follower.ReadLine(), HasSubstr("\"id\":2"));
  Succeeds(On("delete", {"2"}));
  EXPECT_THAT(follower.ReadLine(), StartsWith(R"({"position":2,"id":2,)"));
  follower.CloseOutput();
  EXPECT_EQ(follower.Wait(), 128 + SIGPIPE);
  EXPECT_THAT(Get("1"), HasSubstr("piano"));
}

TEST_P(Operations, Upkeep) {
  EXPECT_THAT(Succeeds({"stats", "db"}),
              AllOf(StartsWith(R"({"position":1,)"), HasSubstr(R"("rows":2,)")));
  EXPECT_THAT(Succeeds({"stats", "db", "--quick", "--prometheus"}), StartsWith("# HELP rowloom_"));
  Succeeds(On("delete", {"2", "--column", "fs"}));
  EXPECT_EQ(Succeeds(On("purge", {"--before", "2000-01-01"})), "{\"purged\":0}\n");
  EXPECT_EQ(Succeeds(On("purge", {"--before", "9999-01-01"})), "{\"purged\":1}\n");
  Succeeds(On("drop-column", {"stats"}));
  EXPECT_THAT(Get("1"), testing::Not(HasSubstr("plays")));

  Succeeds({"apply", "db", "-"}, {.input = R"(table { name: "t" retention { age: "0s" }
                                              column { name: "fs" expire_after: "1us" } })"});
  EXPECT_THAT(Succeeds({"maintain", "db"}), StartsWith("{\"expired_cells\":"));
  EXPECT_EQ(Succeeds(On("export", {})), "");
  EXPECT_THAT(Succeeds(On("changes", {})), testing::Not(HasSubstr("\"position\":1,")));
  FailureOf(On("changes", {"--from", "0"}));
}

TEST_P(Operations, SearchAndCrowds) {
  EXPECT_THAT(Succeeds({"search", "idx", "piano", "--count"}), StartsWith("{\"count\":0,"));
  EXPECT_THAT(Succeeds({"search", "idx", "--queries", "-", "--db", "db"},
                       {.input = R"({"query":"piano"})"}),
              StartsWith(R"({"hits":[{"id":1,)"));
  Succeeds(On("build", {"second", "--text", "title"}));
  EXPECT_THAT(Succeeds({"verify", "second"}), StartsWith(R"({"verified":"package")"));

  EXPECT_EQ(
      Succeeds({"crowd", "select", "db", "t", "plays > 9", "--ids", "--save", "hot", "--live"}),
      "1\n");
  Put({R"({"id":2,"plays":10})", "--patch"});
  EXPECT_EQ(Succeeds({"crowd", "check", "db", "hot", "--ids", "-"}, {.input = "2\n"}),
            "{\"id\":2,\"match\":true}\n");
}

TEST_P(Operations, CopiesAndErasure) {
  EXPECT_EQ(Succeeds({"apply", "db", "site.txtpb"}), "{\"changes\":[]}\n");
  EXPECT_THAT(Succeeds({"checkpoint", "db", "linked"}), StartsWith("{\"position\":1,"));
  Succeeds({"backup", "db", "backup"});
  EXPECT_THAT(FailureOf({"backup", "db", "backup"}), HasSubstr("exists already"));
  EXPECT_THAT(Succeeds(On("erase", {"1"})), AllOf(HasSubstr("/idx\"]"), HasSubstr("backups")));
  EXPECT_THAT(Refused({R"({"id":1})"}), HasSubstr("erased"));
  EXPECT_THAT(Succeeds(On("import", {"-", "--column", "fs"}), {.input = "id,title\n1,x\n"}),
              HasSubstr("\"erased\":1"));
  Succeeds(On("readmit", {"1"}));
  Put({R"({"id":1})"});

  Succeeds({"restore", "backup", "restored"});
  for (const char* copy : {"linked", "restored"}) {
    EXPECT_THAT(Succeeds({"get", copy, "t", "1"}), HasSubstr("piano"));
  }
  EXPECT_THAT(Succeeds({"verify", "db"}), StartsWith(R"({"verified":"database")"));
  EXPECT_THAT(Succeeds({"verify", "backup"}), StartsWith(R"({"verified":"backup")"));
  FlipByte(folder() / "db/rowloom.packages", 0);
  EXPECT_THAT(FailureOf({"verify", "db"}), HasSubstr("is damaged"));
}

}  // namespace
}  // namespace rowloom::test
