#include "catalog/fixture.h"
#include "rowloom/import.h"
#include "rowloom/search.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum AppliedChange::Action;

using ApplyTest = CatalogTest;

AppliedChange Did(AppliedChange::Action action, const std::string& name = "") {
  return {action, "videos", name};
}

TEST_F(ApplyTest, DeclaresEverythingAndThenChangesNothing) {
  const std::string catalog = Concat(kVideos, R"(
      column { name: "fs" field: "title" }
      column { name: "stats" field: "plays" expire_after: "1.5d" }
      retention { age: "12h" held_age: "never" }
      view { name: "hot" column: ["fs", "stats"] filter: "plays > 9" }
      index { folder: "idx" view: "hot" text: "title" analyzer: "english" } })");
  EXPECT_THAT(Must(ApplyText(catalog)).changes,
              ElementsAre(Did(kCreateTable), Did(kSaveView, "hot"), Did(kBuildIndex, "idx")));
  const IndexInfo info = Must(Index::Open(At("idx"))).info();
  EXPECT_EQ(info.source.filter, "plays > 9");
  EXPECT_EQ(info.analyzer, Analyzer::kEnglish);

  Put(database(), R"({"id":1,"title":"a","plays":10})");
  const Position before = database().position();
  EXPECT_THAT(Must(ApplyText(catalog)).changes, IsEmpty());
  EXPECT_EQ(database().position(), before);
  EXPECT_FALSE(Exists(At("idx/v2")));

  // The same settings in the library's terms are no change either.
  const DynamicTable table = Must(database().OpenTable("videos"));
  ASSERT_OK(database().OpenTable(
      "videos", table.type(),
      {.columns = {{"stats", {}, absl::Hours(36)}},
       .retention = Retention{.age = absl::Hours(12), .held_age = absl::InfiniteDuration()}}));
  EXPECT_THAT(Must(ApplyText(catalog)).changes, IsEmpty());
}

TEST_F(ApplyTest, EvolvesATable) {
  ASSERT_OK(ApplyText(Concat(kVideos, R"(
      column { name: "fs" field: "title" } column { name: "stats" field: "plays" }
      view { name: "all" column: ["fs", "stats"] } index { folder: "idx" text: "title" } })")));
  Put(database(), R"({"id":1,"title":"a","plays":10})");
  WriteProto("string uname = 4; double rating = 5;");
  const std::string next = Concat(kVideos, R"(
      column { name: "fs" field: ["title", "uname"] } column { name: "votes" field: "rating" }
      drop_column: ["stats", "typo"] retention { bytes: 1000000 }
      view { name: "all" column: "fs" } index { folder: "idx" text: "title" } })");
  const ApplyReport report = Must(ApplyText(next));
  EXPECT_THAT(report.changes,
              ElementsAre(Did(kExtendType), Did(kSetRetention), Did(kChangeColumn, "fs"),
                          Did(kAddColumn, "votes"), Did(kSaveView, "all"),
                          Did(kDropColumn, "stats"), Did(kBuildIndex, "idx")));
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("no column 'typo'")));
  EXPECT_THAT(Export(database()), testing::Not(HasSubstr("plays")));
  EXPECT_THAT(Must(ApplyText(next)).changes, IsEmpty());
  EXPECT_TRUE(Fails(ApplyText(Concat(kVideos, "column { name: 'stats' field: 'plays' } }")),
                    StatusCode::kFailedPrecondition, "site.txtpb:2: column 'stats' was dropped"));
}

TEST_F(ApplyTest, FollowsImports) {
  ASSERT_OK(CreateFolders(At("protos/common")));
  WriteFile(At("protos/common/user.proto"), "syntax = 'proto3'; message User { string name = 1; }");
  WriteFile(At("protos/video.proto"), R"(syntax = 'proto3';
      import 'common/user.proto'; import 'google/protobuf/timestamp.proto';
      message Video { int64 id = 1; User owner = 2; google.protobuf.Timestamp at = 3; })");
  const std::string catalog = Concat("import_path: 'protos' ", kVideos, "}");
  ASSERT_OK(ApplyText(catalog));
  Put(database(), R"({"id":1,"owner":{"name":"Ann"}})");
  EXPECT_EQ(Export(database()), "{\"id\":1,\"owner\":{\"name\":\"Ann\"}}\n");
  ASSERT_OK(RemoveAll(At("protos/common")));
  EXPECT_TRUE(Fails(ApplyText(catalog), StatusCode::kInvalidArgument,
                    "site.txtpb:1: video.proto:2:7: Import \"common/user.proto\""));
}

TEST_F(ApplyTest, AdoptsAnInferredTableOrChangesNothing) {
  ASSERT_OK(ImportInputs(database(), "videos", {TextInput("a.csv", "id,title,plays\n1,a,x\n")}));
  EXPECT_THAT(Must(ApplyText("table { name: 'videos' view { name: 'v' } }")).changes,
              ElementsAre(Did(kSaveView, "v")));
  const std::string other = "table { name: 'other' proto: 'video.proto' message: 'site.Video' }\n";
  EXPECT_THAT(std::string(ApplyText(Concat(other, kVideos, "}")).status().message()),
              HasSubstr("cannot adopt"));
  EXPECT_THAT(database().TableNames(), ElementsAre("videos"));

  Put(database(), R"({"id":1,"title":"a","plays":"7"})");
  WriteFile(
      At("video.proto"),
      "syntax = 'proto3'; message Video { string plays = 1; string title = 2; int64 id = 3; }");
  const std::string index = "index { folder: 'idx' text: 'title' } }";
  ASSERT_OK(ApplyText("table { name: 'videos' " + index));
  EXPECT_THAT(Must(ApplyText(kVideos + index)).changes,
              ElementsAre(Did(kAdoptTable), Did(kBuildIndex, "idx")));
  EXPECT_EQ(Export(database()), "{\"id\":1,\"plays\":\"7\",\"title\":\"a\"}\n");
  EXPECT_THAT(Must(ApplyText(kVideos + index)).changes, IsEmpty());
}

TEST_F(ApplyTest, AFaultNamesItsLineAndChangesNothing) {
  ASSERT_OK(ApplyText(Concat(kVideos, "}")));
  ASSERT_OK(
      ApplyText("table { name: 'old' proto: 'video.proto' message: 'Video' index { folder: 'taken' "
                "text: 'title' } }"));
  WriteFile(At("retyped.proto"),
            "syntax = 'proto3'; message Video { int64 id = 1; int64 title = 2; }");
  WriteFile(At("broken.proto"), "syntax = 'proto3';\nmessage Video { nope x = 1; }");
  const std::string videos = "table { name: 'videos'\n";
  const std::pair<std::string, std::string> faults[] = {
      {videos + "colum {} }", "site.txtpb:3:7: "},
      {videos + "column { name: 'a' field: 'titel' } }", ":3: column 'a': no field 'titel'"},
      {videos + "column { name: 'a' expire_after: '3 weeks' } }", ":3: '3 weeks' is not a time"},
      {videos + "column { name: 'a' } drop_column: 'a' }", ":3: column 'a' is named twice"},
      {videos + "drop_column: 'main' }", ":3: column 'main' is the first"},
      {videos + "view { name: 'v' filter: 'plays >' } }", ":3: view 'v': "},
      {videos + "index { folder: 'i' text: 'plays' } }", ":3: index 'i': "},
      {videos + "index { folder: 'i' text: 'title' view: 'v' } }", "has no view 'v'"},
      {videos + "index { folder: 'db/i' text: 'title' } }", "choose a folder outside it"},
      {videos + "index { folder: '.' text: 'title' } }", "holds other files"},
      {videos + "index { folder: 'taken' text: 'title' } }", "a package of table 'old'"},
      {videos + "proto: 'retyped.proto' message: 'Video' }", ":2: table 'videos': "},
      {videos + "proto: 'broken.proto' message: 'Video' }", ":3: broken.proto:2:17: "},
      {videos + "proto: 'video.proto' message: 'Vidio' }", "did you mean 'Video'?"},
      {videos + "proto: 'none.proto' message: 'Video' }", ":3: none.proto: "},
      {"table { name: 'unknown' }", ":2: there is no table 'unknown' yet"},
      {"table { name: 'first' }", ":2: table 'first' is named twice"},
  };
  for (const auto& [fault, message] : faults) {
    const auto applied =
        ApplyText("table { name: 'first' proto: 'video.proto' message: 'Video' }\n" + fault);
    EXPECT_THAT(std::string(applied.status().message()), HasSubstr(message)) << fault;
    EXPECT_THAT(database().TableNames(), ElementsAre("old", "videos"));
  }
}

TEST_F(ApplyTest, ReadsFilesAsEditorsSaveThem) {
  EXPECT_OK(ApplyText(
      "\xef\xbb\xbf# Videos\rtable { name: 'videos'\rproto: 'video.proto' message: 'Video' }"));
  EXPECT_TRUE(Fails(ApplyText("# nothing"), StatusCode::kInvalidArgument, "declares no table"));
  EXPECT_TRUE(Fails(ApplyText("# caf\xe9"), StatusCode::kInvalidArgument, "not UTF-8"));
}

}  // namespace
}  // namespace rowloom::test
