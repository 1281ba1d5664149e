#include "rowloom/import.h"

#include <algorithm>
#include <map>
#include <random>
#include <sstream>

#include "ingest/fixture.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;

// Many chunks, nearly all of them spilled.
constexpr ingest::Budget kTinyBudget{.chunk_bytes = 2048, .held_bytes = 8192};

// Rows with random ids, some of them twice, in both formats and as an export must show them.
struct RandomRows {
  explicit RandomRows(uint64_t seed) {
    std::mt19937_64 random(seed);
    const std::vector<std::pair<std::string, std::string>> texts = {
        {R"("舞台")", "舞台"}, {R"("a,\"b\"\nc")", "\"a,\"\"b\"\"\nc\""}, {R"("007")", "007"}};
    std::map<uint64_t, std::string> by_key;
    for (int i = 0; i < 3000; ++i) {
      const auto id = static_cast<RowId>(random() % 4 == 0 ? random() % 100 : random());
      const auto big = static_cast<int64_t>(random());
      const auto& [in_json, in_csv] = texts[random() % texts.size()];
      // Only the last row shows that "real" needs a double, and that "late" exists.
      const bool last = i == 2999;
      const std::string front = Concat("{\"id\":", id, ",\"big\":", big, ",\"text\":", in_json);
      const std::string back = last ? ".5,\"late\":true}\n" : "}\n";
      json += Concat(front, ",\"real\":", i, back);
      csv += Concat(id, ",", big, ",", in_csv, ",", i, last ? ".5,true\n" : ",\n");
      by_key[id] = Concat(front, ",\"real\":", i, last ? "" : ".0", back);
    }
    for (const auto& [key, row] : by_key) exported += row;
    distinct = by_key.size();
  }

  std::string json;
  std::string csv = "id,big,text,real,late\n";
  std::string exported;
  uint64_t distinct = 0;
};

TEST(Import, RoundTripsWhateverTheFormatAndTheBudget) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    const RandomRows rows(seed);
    const ingest::Budget budget = seed % 2 == 0 ? kTinyBudget : ingest::Budget{};
    for (const Files& files :
         {Files{{"a.jsonl", rows.json}}, Files{{"a.csv.gz", Gzip(rows.csv)}}}) {
      const Site site;
      const ImportReport report = Must(site.Import(files, {}, budget));
      EXPECT_EQ(report.added, rows.distinct);
      EXPECT_EQ(report.duplicates, 3000 - rows.distinct);
      ASSERT_EQ(site.Export(), rows.exported);
      EXPECT_EQ(Must(site.Import({{"b.jsonl", rows.exported}}, {}, budget)).unchanged,
                rows.distinct);
    }
    EXPECT_EQ(Loaded({{"b.jsonl", rows.exported}}), rows.exported);
  }
}

TEST(Import, AFaultDeepInTheInputIsPlacedAndChangesNothing) {
  const RandomRows rows(5);
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "id,big\n1,1\n"}}));
  const Position before = site.database.position();
  const std::string place = Concat("b.csv:", std::ranges::count(rows.csv, '\n') + 1, ": ");
  for (const std::string bad_row : {"1,2\n", "1,two,x,3,\n"}) {
    EXPECT_TRUE(
        Fails(site.Import({{"b.csv", rows.csv + bad_row}}, {}, kTinyBudget), kInvalid, place));
    EXPECT_TRUE(Fails(site.Import({{"b.csv", rows.csv + bad_row}}, {.column = "new"}), kInvalid));
  }
  EXPECT_EQ(site.database.position(), before);
  EXPECT_EQ(site.Export(), "{\"id\":1,\"big\":1}\n");
  EXPECT_THAT(Must(site.database.OpenTable("t")).ColumnNames(), testing::ElementsAre("main"));
}

TEST(Import, AWrongIdFieldIsReportedBeforeTheInputEnds) {
  const RandomRows rows(6);
  EXPECT_TRUE(
      Fails(Site().Import({{"a.jsonl", rows.json + "{"}}, {.id_field = "text"}, kTinyBudget),
            kInvalid, "a.jsonl:1: field 'text'"));
}

TEST(Import, UpsertKeepsOtherFieldsAndANullClearsOne) {
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "id,a,b,c\n1,x,y,z\n"}}));
  EXPECT_EQ(Must(site.Import({{"b.jsonl", R"({"id":1,"a":null,"c":"new"})"}})).changed, 1);
  EXPECT_EQ(site.Export(), "{\"id\":1,\"b\":\"y\",\"c\":\"new\"}\n");
}

TEST(Import, NumbersRowsAcrossFiles) {
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "id\nx\n\ny\n"}, {"b.jsonl", R"({"id":"z"})"}},
                        {.row_numbers = true}));
  const std::string rows = site.Export();
  EXPECT_EQ(rows, R"({"_id":1,"id":"x"}
{"_id":2,"id":"y"}
{"_id":3,"id":"z"}
)");
  EXPECT_EQ(Must(site.Import({{"c.jsonl", rows}}, {.id_field = "_id"})).unchanged, 3);
}

TEST(Import, ALaterFileUsesTheTablesIdFieldOrAnother) {
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "uid,a\n1,x\n"}}, {.id_field = "uid"}));
  ASSERT_OK(site.Import({{"b.csv", "uid,a\n2,y\n"}}));
  ASSERT_OK(site.Import({{"c.csv", "user,n\n2,5\n"}}, {.id_field = "user", .column = "stats"}));
  EXPECT_EQ(site.Export(), "{\"uid\":1,\"a\":\"x\"}\n{\"uid\":2,\"a\":\"y\",\"n\":5}\n");
  EXPECT_TRUE(Fails(site.Import({{"d.csv", "uid,a\n9,z\n"}}, {.row_numbers = true}), kInvalid,
                    "d.csv:2: field 'uid': this is the table's id field"));
}

TEST(Import, NotesAColumnThatTheDefaultViewSkips) {
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "id,a\n1,x\n"}}));
  EXPECT_THAT(Must(site.Import({{"b.csv", "id,b\n1,y\n"}}, {.column = "b"})).notes,
              testing::IsEmpty());
  EXPECT_THAT(Must(site.Import({{"c.csv", "id,c,a\n1,z,x\n"}}, {.column = "c"})).notes,
              testing::ElementsAre(testing::StartsWith("column 'c' repeats field 'a'")));
  EXPECT_EQ(site.Export(), "{\"id\":1,\"a\":\"x\",\"b\":\"y\"}\n");
}

TEST(Import, FillsADeclaredTableColumnByColumn) {
  Site site;
  const Table<Video> videos = Must(site.database.OpenTable<Video>(
      "t", {.columns = {{"fs", {"title", "uname"}}, {"stats", {"plays"}}}}));
  ASSERT_OK(site.Import({{"a.csv", "ID,Title\n1,007\n"}}, {.column = "fs"}));
  ASSERT_OK(site.Import({{"b.jsonl", R"({"id":1,"plays":"12"})"}}, {.column = "stats"}));
  EXPECT_EQ(Must(videos.Get(1)).title(), "007");
  EXPECT_EQ(Must(videos.Get(1)).plays(), 12);

  const Files plays = {{"c.csv", "id,plays\n1,13\n"}};
  EXPECT_TRUE(Fails(site.Import(plays, {.column = "fs"}), kInvalid, "it is not in column 'fs'"));
  EXPECT_TRUE(Fails(site.Import({{"d.csv", "id,titel\n1,x\n"}}, {.column = "fs"}), kInvalid,
                    "d.csv:2: field 'titel': the declared type rowloom.test.Video has no field"));
  ASSERT_OK(site.Import(plays, {.column = "stats2"}));
  EXPECT_EQ(site.Export({.columns = {"stats2"}}), "{\"id\":1,\"plays\":13}\n");
}

TEST(Import, ReadsFilesAndStreams) {
  const Site site;
  const TempFolder folder = NewTempFolder();
  const Path file = WriteFile(folder.path() / "a.txt", "id\ta\n1\tx\n");
  EXPECT_TRUE(Fails(ImportFiles(site.database, "t", {file, folder.path() / "b.csv"}),
                    absl::StatusCode::kNotFound, "b.csv"));
  EXPECT_FALSE(ImportFiles(site.database, "t", {NewTempFolder().path()}).ok());
  uint64_t heard = 0;
  const auto listen = [&](const Progress& progress) { heard = std::max(heard, progress.rows); };
  ASSERT_OK(ImportFiles(site.database, "t", {file}, {.load = {.progress = listen}}));
  EXPECT_EQ(heard, 1);

  std::istringstream stream(R"({"id":2,"a":"y"})");
  ASSERT_OK(ImportStream(site.database, "t", stream));
  EXPECT_EQ(site.Export(), "{\"id\":1,\"a\":\"x\"}\n{\"id\":2,\"a\":\"y\"}\n");
  stream.setstate(std::ios::badbit);
  EXPECT_TRUE(Fails(ImportStream(site.database, "t", stream), absl::StatusCode::kUnavailable));
}

TEST(Import, DealsWholeRowsOutToADeclaredTablesColumns) {
  const Site site;
  const auto table = Must(site.database.OpenTable<Video>(
      "t", {.columns = {{"text", {"title"}}, {"stats", {"plays"}}, {"eb", {"doc_embedding"}}}}));
  const Files first = {{"a.csv", "id,plays,title\n1,5,a\n2,6,b\n3,7,c\n"}};
  EXPECT_EQ(Must(site.Import(first)).added, 3);
  EXPECT_TRUE(Fails(Must(table.column("eb")).Get(1), absl::StatusCode::kNotFound));
  EXPECT_EQ(Must(site.Import({{"own.jsonl", site.Export()}})).unchanged, 3);
  EXPECT_TRUE(Fails(site.Import({{"b.csv", "id,uname\n1,x\n"}}), kInvalid, "no default column"));

  // A concurrent write keeps its own cell, and the load still changes the row's others.
  const Position before = site.database.position();
  Video counted;
  counted.set_plays(100);
  bool has_written = false;
  const auto write_once = [&](const Progress& /*progress*/) {
    if (!std::exchange(has_written, true)) Must(Must(table.column("stats")).Put(1, counted));
  };
  const LoadReport report = Must(
      site.Import({{"c.csv", "id,plays,title\n1,8,new\n2,9,b\n"}},
                  {.load = {.mode = LoadMode::kReplace, .force = true, .progress = write_once}}));
  EXPECT_EQ(report.changed, 2);
  EXPECT_EQ(report.deleted, 1);
  EXPECT_EQ(site.Export(), R"({"id":1,"title":"new","plays":100}
{"id":2,"title":"b","plays":9}
)");
  EXPECT_THAT(Lines(table.Changes(before).Next()),
              testing::ElementsAre("2 1 stats", "3 1 text", "3 2 stats", "3 3 text,stats"));
}

}  // namespace
}  // namespace rowloom::test
