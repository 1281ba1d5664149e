#include <google/protobuf/text_format.h>

#include <atomic>
#include <thread>

#include "rowloom/stats.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

class AdoptTest : public testing::Test {
 protected:
  // A table as an import would leave it, with these fields after the id.
  DynamicTable Inferred(std::string_view fields, const TableOptions& options = {}) const {
    const std::string source = Concat("syntax = 'proto2'; package ", RecordType::kInferredPackage,
                                      "; message Row { optional int64 id = 1; ", fields, " }");
    return Must(db_.OpenTable("videos", Must(RecordType::FromProto(source, "Row")), options));
  }

  static void Put(const DynamicTable& table, RowId id, const std::string& text) {
    Record row = table.NewRow();
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &row.message()));
    ASSERT_OK(table.Put(id, row));
  }

  TempFolder folder_ = NewTempFolder();
  Database db_ = Must(Database::Open(folder_.path()));
};

TEST_F(AdoptTest, MovesFieldsByNameIntoTheDeclaredColumns) {
  const DynamicTable old = Inferred(
      "optional int64 plays = 2; repeated double docEmbedding = 3; optional int64 uname = 4;"
      "optional string title = 5; optional string never_set = 6;");
  Put(old, -1, "plays: 9 docEmbedding: [0.5, 1] uname: 12345 title: 'a'");
  Put(old, 2, "plays: 0");
  ASSERT_OK(old.Delete(3));
  const Snapshot earlier = db_.snapshot();
  ChangeReader consumer = Must(old.OpenChanges({.after = db_.position(), .consumer = "c"}));

  const Table<Video> videos = OpenVideos(db_);
  EXPECT_THAT(videos.ColumnNames(), ElementsAre("fs", "stats", "eb", "eb1"));
  EXPECT_EQ(Must(videos.Get(-1)).ShortDebugString(),
            R"(id: -1 title: "a" uname: "12345" doc_embedding: 0.5 doc_embedding: 1 plays: 9)");
  // The bytes are those that a Put would have written.
  const Position adopted = db_.position();
  EXPECT_EQ(Must(videos.Put(2, Video())), adopted);
  EXPECT_EQ(Must(Commit(StartLoad(db_, "fs", {{3, Titled("")}}, {LoadMode::kBackfill}))).spared, 1);
  EXPECT_EQ(Must(ReadStats(db_, StatsDepth::kVerify)).tables[0].counts->rows, 2);

  const auto stale = StatusCode::kFailedPrecondition;
  EXPECT_TRUE(Fails(old.Get(2), stale, "open it again"));
  EXPECT_TRUE(Fails(old.Delete(2), stale));
  EXPECT_TRUE(Fails(consumer.Next(), stale));
  EXPECT_TRUE(Fails(videos.Get(2, {earlier}), stale));
  EXPECT_OK(old.Get(2, {earlier}));
  EXPECT_EQ(Lines(Must(videos.OpenChanges({.consumer = "c"})).Next()).size(), 3);
}

TEST_F(AdoptTest, FillsNestedMessagesMapsAndEnums) {
  Put(Inferred("message A { optional int64 zip = 1; optional string city = 2; }"
               "message C { optional int64 b = 1; optional int64 a = 2; }"
               "optional A addresses = 2; optional C counts = 3; optional string color = 4;"
               "optional int64 real32 = 5;"),
      1, "addresses { zip: 7 city: 'x' } counts { b: 2 a: 1 } color: 'RED' real32: 3");
  EXPECT_EQ(Must(Must(db_.OpenTable<Everything>("videos")).Get(1)).ShortDebugString(),
            R"(id: 1 real32: 3 color: RED addresses { city: "x" zip: 7 } )"
            R"(counts { key: "a" value: 1 } counts { key: "b" value: 2 })");
}

TEST_F(AdoptTest, AValueThatWouldBeLostChangesNothing) {
  const DynamicTable old = Inferred(
      "optional int64 i32 = 2; optional string extra = 3; repeated string text = 4;"
      "optional string email = 5; optional int64 phone = 6;");
  const std::pair<std::string, std::string> cases[] = {
      {"i32: 3000000000", "row 5: field 'i32': 3000000000 does not fit"},
      {"extra: 'x'", "field 'extra': message rowloom.test.Everything has no field"},
      {"text: ['a', 'b']", "not declared as repeated"},
      {"email: 'a' phone: 1", "oneof"}};
  for (const auto& [row, message] : cases) {
    Put(old, 5, row);
    EXPECT_TRUE(Fails(db_.OpenTable<Everything>("videos"), StatusCode::kInvalidArgument, message));
    EXPECT_OK(old.Get(5));
  }
  EXPECT_TRUE(Fails(db_.OpenTable<Everything>("videos", {.columns = {{"a", {"i32"}}}}),
                    StatusCode::kInvalidArgument, "no declared column holds field 'text'"));
}

TEST_F(AdoptTest, KeepsItsColumnsAndEveryWriteThatLandsMeanwhile) {
  const DynamicTable old = Inferred("optional int64 plays = 2; optional string title = 3;",
                                    {.columns = {{"main", {"title"}}, {"stats", {"plays"}}}});
  auto load = Must(store::BulkLoad::Begin(db_, "videos", "main", {}));
  for (RowId id = 1000; id < 30000; ++id) ASSERT_OK(load.Add(id, ""));
  ASSERT_OK(Commit(std::move(load)));

  std::atomic<RowId> written = 0;
  std::jthread writer([&] {
    Record row = old.NewRow();
    while (row.Set("plays", written + 1).ok() && old.Put(written + 1, row).ok()) ++written;
  });
  while (written == 0) std::this_thread::yield();
  const auto videos = Must(db_.OpenTable<Video>("videos"));
  writer.join();
  EXPECT_THAT(videos.ColumnNames(), ElementsAre("main", "stats"));
  for (RowId id = 1; id <= written; ++id) ASSERT_EQ(Must(videos.Get(id)).plays(), id);
}

}  // namespace
}  // namespace rowloom::test
