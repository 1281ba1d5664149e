#include "rowloom/loader.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

RecordType Type(std::string_view fields) {
  return Must(
      RecordType::FromProto(Concat("syntax = 'proto3'; message Row {", fields, "}"), "Row"));
}

class SchemaTest : public testing::Test {
 protected:
  Database db_ = Must(Database::InMemory());
};

TEST_F(SchemaTest, GrowsAndAnOlderProgramKeepsWhatItDoesNotKnow) {
  const RecordType old_type = Type("int64 id = 1; int64 count = 3;");
  const auto opened_before = Must(Must(db_.OpenTable("t", old_type)).column("main"));
  const auto table = Must(db_.OpenTable("t", Type("int64 id = 1; string a = 2; int64 count = 3;")));
  Record row = table.NewRow();
  ASSERT_OK(row.Set("a", "new"));
  ASSERT_OK(table.Put(1, row));

  const auto opened_after = Must(Must(db_.OpenTable("t", old_type)).column("main"));
  ASSERT_OK(opened_before.Update(1, [](Record& old) { return old.Set("count", 1); }));
  const Position at = Must(opened_after.Update(1, [](Record& old) { return old.Set("count", 2); }));
  row = Must(Must(db_.OpenTable("t")).Get(1));
  EXPECT_EQ(row.message().ShortDebugString(), R"(id: 1 a: "new" count: 2)");
  EXPECT_EQ(Must(table.Put(1, row)), at) << "both programs write the same bytes";
}

TEST_F(SchemaTest, AnOlderProgramsPutAndLoadReplaceOnlyWhatItKnows) {
  const auto videos = test::OpenVideos(db_);
  test::Video video = test::Titled("a");
  video.set_uname("ann");
  video.set_plays(3);
  video.set_rating(4);
  video.add_doc_embedding(1);
  ASSERT_OK(videos.Put(1, video));

  const auto old =
      Must(db_.OpenTable("videos", Type("int64 id = 1; string title = 2; int64 plays = 5;")));
  Record row = old.NewRow();
  ASSERT_OK(row.Set("title", "b"));
  ASSERT_OK(old.Put(1, row));
  EXPECT_EQ(Must(videos.Get(1)).ShortDebugString(),
            R"(id: 1 title: "b" uname: "ann" doc_embedding: 1 rating: 4)");
  ASSERT_OK(old.Put(2, old.NewRow()));
  EXPECT_OK(videos.Get(2));
  EXPECT_TRUE(Fails(Must(videos.column("eb")).Get(2), StatusCode::kNotFound));

  Loader<Record> loader = Must(BeginLoad(Must(old.column("fs"))));
  ASSERT_OK(loader.Add(1, old.NewRow()));
  ASSERT_OK(loader.Commit());
  EXPECT_EQ(Must(videos.Get(1)).ShortDebugString(),
            R"(id: 1 uname: "ann" doc_embedding: 1 rating: 4)");
}

TEST_F(SchemaTest, RefusesTypesThatWouldMisreadStoredCells) {
  const std::string rest = "message In { int32 x = 1; } enum E { A = 0; B = 1; }";
  ASSERT_OK(
      db_.OpenTable("t", Type(rest + "repeated int64 a = 1; int64 b = 2; In in = 3; E e = 4;")));
  for (const std::string& fields : std::vector<std::string>{
           "int64 a = 1;", "sint64 b = 2;", "optional int64 b = 2;", "int64 c = 2;", "int64 b = 5;",
           "oneof o { int64 b = 2; }", "message In { string x = 1; } In in = 3;",
           "enum E { A = 0; B = 2; } E e = 4;"}) {
    EXPECT_TRUE(Fails(db_.OpenTable("t", Type(fields)), StatusCode::kFailedPrecondition, "misread"))
        << fields;
  }
}

TEST_F(SchemaTest, RemembersFieldsThatANewerProgramRemoved) {
  const RecordType first = Type(
      "message In { int32 x = 1; int32 y = 2; } message Gone { int32 z = 1; } enum E { A = 0; B = "
      "1; }"
      "optional string a = 1; map<string, Gone> m = 2; oneof o { int32 p = 3; int32 q = 4; }"
      "In in = 5; E e = 6;");
  const auto before = Must(db_.OpenTable("t", first));
  Record row = before.NewRow();
  ASSERT_OK(row.Set("a", "kept"));
  ASSERT_OK(row.Set("e", "B"));
  ASSERT_OK(before.Put(1, row));

  ASSERT_OK(db_.OpenTable(
      "t", Type("message In { int32 x = 1; } enum E { A = 0; reserved 1; C = 2; } reserved 1 to 3;"
                "optional int32 fresh = 7; oneof o { int32 q = 4; } In in = 5; E e = 6;")));
  const DynamicTable stored = Must(db_.OpenTable("t"));
  EXPECT_EQ(stored.type().fields().size(), 7);
  EXPECT_EQ(Must(stored.Get(1)).message().ShortDebugString(), R"(a: "kept" e: B)");
  EXPECT_OK(db_.OpenTable("t", first));
  const auto refused = StatusCode::kFailedPrecondition;
  EXPECT_TRUE(Fails(db_.OpenTable("t", Type("int64 reused = 1;")), refused, "misread"));
  EXPECT_TRUE(
      Fails(db_.OpenTable("t", Type("enum E { A = 0; D = 1; } E e = 6;")), refused, "clash"));
}

TEST_F(SchemaTest, RefusesBadColumnsAndCreatesNothing) {
  const std::pair<TableOptions, std::string> cases[] = {
      {{.columns = {{"a", {"txet"}}}}, "column 'a': no field 'txet'"},
      {{.columns = {{"a", {"id"}}}}, "belongs to no column"},
      {{.columns = {{"a", {"text"}}, {"a", {"flag"}}}}, "listed twice"},
      {{.columns = {{"a,b", {"text"}}}}, "cannot name a column"},
      {{.columns = {{"a", {"email"}}, {"b", {"phone"}}}}, "oneof 'contact' is split"},
      {{.id_field = "text"}, "must be a single int64"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_TRUE(Fails(db_.OpenTable<test::Everything>("t", options), StatusCode::kInvalidArgument,
                      message));
  }
  const auto groups = "syntax = 'proto2'; message Row { optional group G = 1 {} }";
  EXPECT_TRUE(Fails(db_.OpenTable("t", Must(RecordType::FromProto(groups, "Row"))),
                    StatusCode::kInvalidArgument, "group"));
  EXPECT_TRUE(db_.TableNames().empty());
}

TEST_F(SchemaTest, ColumnsThatAViewMayJoinNeverComeToShareAField) {
  test::OpenVideos(db_);
  EXPECT_TRUE(Fails(db_.OpenTable<test::Video>("videos", {.columns = {{"fs", {"plays"}}}}),
                    StatusCode::kFailedPrecondition, "belongs to column 'stats'"));
  EXPECT_OK(db_.OpenTable<test::Video>("videos", {.columns = {{"stats1", {"plays"}}}}));
}

}  // namespace
}  // namespace rowloom
