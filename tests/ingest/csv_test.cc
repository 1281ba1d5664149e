#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "format/limits.h"
#include "ingest/fixture.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string Csv(const std::string& text, const ImportOptions& options = {}) {
  return Loaded({{"a.csv", text}}, options);
}

constexpr std::string_view kRows = R"({"id":1,"name":"Ann Lee","score":4.5}
{"id":2,"score":3.0}
)";

TEST(Csv, ReadsAFileHoweverItWasSaved) {
  for (const std::string text : {
           "id,name,score\n1,Ann Lee,4.5\n2,,3\n",
           "id,name,score\n1,Ann Lee,4.5\n2,,3",
           "\xef\xbb\xbfid,name,score\r\n1,Ann Lee,4.5\r\n2,,3\r\n",
           "id,name,score\r1,Ann Lee,4.5\r2,,3\r",
           "\n,,\nid,name,score\n\n1,Ann Lee,4.5\n,,\n  \n2,,3\n\n",
           " ID , name,\" score \"\n1 , Ann Lee ,4.5\n2, ,3\n",
           "\"id\",\"name\",\"score\"\n\"1\",\"Ann Lee\",\"4.5\"\n\"2\",\"\",\"3\"\n",
           "id,name,score,,\n1,Ann Lee,4.5,,\n2,,3\n",
           "id;name;score\n1;Ann Lee;4,5\n2;;3\n",
           ";;\n\"id\";name;score\n1;Ann Lee;4.5\n2;;3\n",
           "sep=:\r\nid:name:score\r\n1:Ann Lee:4.5\r\n2::3\r\n",
           "id\tname\tscore\n1\tAnn Lee\t4.5\n2\t\t3\n",
           "id|name|score\n1.0|Ann Lee|4.5\n2.0||3\n",
       }) {
    EXPECT_EQ(Csv(text), kRows) << Quoted(text);
  }
}

TEST(Csv, TakesAHeaderNullsAndSkippedLinesFromOptions) {
  EXPECT_EQ(Csv("Scores\n1, Ann Lee, 4.5\n2, ?, 3\n",
                {.csv = {.header = {"id", "name", "score"}, .nulls = {"?"}, .skip_lines = 1}}),
            kRows);
  EXPECT_EQ(Csv("id,a,b\n1,\"?\",\"\"\n2,?,x", {.csv = {.nulls = {"?"}}}),
            "{\"id\":1,\"a\":\"?\",\"b\":\"\"}\n{\"id\":2,\"b\":\"x\"}\n");
  EXPECT_EQ(Csv("name\na;b\n", {.row_numbers = true, .csv = {.delimiter = ','}}),
            "{\"id\":1,\"name\":\"a;b\"}\n");
}

TEST(Csv, TabSeparatedTextMayQuoteOrNot) {
  EXPECT_EQ(Loaded({{"a.tsv", "id\tsaid, he\n1\t\"Hi\" there\n2\t\"a\tb\"\n"}}),
            R"({"id":1,"said, he":"\"Hi\" there"}
{"id":2,"said, he":"a\tb"}
)");
}

TEST(Csv, QuotesThatMayJoinTabSeparatedRowsNeedAnAnswer) {
  const Files files = {{"a.tsv", "id\tsize\n1\t\"big\n2\t5\"\n"}};
  EXPECT_THAT(Loaded(files), StartsWith("a.tsv:2: quotes join this line to line 3"));
  EXPECT_EQ(Loaded(files, {.csv = {.quotes = false}}), R"({"id":1,"size":"\"big"}
{"id":2,"size":"5\""}
)");
  EXPECT_EQ(Loaded(files, {.csv = {.quotes = true}}), R"({"id":1,"size":"big\n2\t5"}
)");
}

TEST(Csv, TextInCellsDoesNotMisleadAboutTheDelimiter) {
  EXPECT_EQ(Csv("id,genres\n1,a|b|c|d|e\n"), "{\"id\":1,\"genres\":\"a|b|c|d|e\"}\n");
  EXPECT_EQ(Csv("1\ta, b, c\n", {.csv = {.header = {"id", "t"}}}),
            "{\"id\":1,\"t\":\"a, b, c\"}\n");
  EXPECT_EQ(Loaded({{"a.tsv", "a, b\n"}}, {.row_numbers = true, .csv = {.header = {"t"}}}),
            "{\"id\":1,\"t\":\"a, b\"}\n");
  EXPECT_EQ(Loaded({{"a.tsv", "id,name,score\n1,Ann Lee,4.5\n2,,3\n"}}), kRows);
}

TEST(Csv, RowLabelsUnderNoNameAreKept) {
  EXPECT_EQ(Csv(",id\n0,7\n"), "{\"id\":7,\"column_1\":0}\n");
  EXPECT_EQ(Csv(",a\n7,x\n", {.id_field = "column_1"}), "{\"column_1\":7,\"a\":\"x\"}\n");
  EXPECT_EQ(Csv(",id\n,7\n"), "{\"id\":7}\n");
}

TEST(Csv, HeadersMatchATableInAnyLetterCase) {
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "id,Город\n1,a\n"}, {"b.csv", "Id,город\n2,b\n"}}));
  ASSERT_OK(site.Import({{"c.csv", " ГОРОД ,ID\nc,3\n"}}));
  EXPECT_EQ(site.Export(), R"({"id":1,"Город":"a"}
{"id":2,"Город":"b"}
{"id":3,"Город":"c"}
)");
}

TEST(Csv, NamesEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"id,a\n1,\"x\ny\"\n2,b,c\n", "a.csv:4: the row has 3 cells, but the header has 2"},
      {"id,a,b\n1,Lee, Ann,\n", "a.csv:2: the row has 4 cells"},
      {"id,a,b\n1,x\n", "a.csv:2: the row ends before field 'b'"},
      {"id,a\n1,\"x\n2,y\n", R"(a.csv:2: cell 2, '"x\n2,y\n', has no closing quote)"},
      {"id,a\n1,\"x\"y\n", R"(a.csv:2: cell 2, '"x"y\n', goes on after its closing quote)"},
      {"id,a,A\n1,2,3\n", "a.csv:1: the header has 'a' twice, in columns 2 and 3"},
      {"id,,b\n1,,3\n2,x,3\n", "a.csv:3: column 2 holds 'x' but has no name"},
      {"id,a\n1,x\nid,a\n2,y\n", "a.csv:3: the row repeats the header"},
      {"Sales\n\nid;a\n1;2\n",
       "a.csv:1: 'Sales' looks like a title above the header on line 3; pass --skip-lines 2"},
      {"Sales,,\nid,a,b\n1,2,3\n", "a.csv:1: 'Sales' looks like a title"},
      {"39,Private\n50,Self\n", "a.csv:1: the header starts with the number 39; if the file has"},
      {"id,a\n1,x\n2,caf\xe9\n", "a.csv:3: field 'a': the text is not UTF-8"},
      {"id,\xb3\xc7\n1,x\n", "a.csv:1: the text is not UTF-8"},
      {std::string("\xff\xfei\0d\0", 6), "a.csv is UTF-16 text"},
      {std::string("i\0d\0\n\0", 6), "a.csv has NUL bytes"},
      {"PK\x03\x04....", "a.csv: the workbook is damaged"},
      {"id,a\n,x\n", "a.csv:2: field 'id': an empty value is not an id"},
      {"id,a\n007,x\n", "a.csv:2: field 'id': '007' is not an id"},
      {"id,a\n6.03183E+18,x\n", "a.csv:2: field 'id': the id '6.03183E+18' is a floating-point"},
      {"id,a\n1.23457E+11,x\n", "a.csv:2: field 'id': the id '1.23457E+11' is a floating-point"},
      {"id,a\n9223372036854775808,x\n", "a.csv:2: field 'id': the id '9223372036854775808' does"},
      {"uid,a\n1,x\n", "a.csv:2: the record has no field 'id' for its id, so pass --row-numbers"},
      {"id,a\n", "the input has no records"},
      {"", "the input has no records"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(Csv(text), StartsWith(message));
}

TEST(Csv, RefusesWhatIsPastALimit) {
  std::string header = "id";
  for (size_t i = 0; i < format::kMaxFields; ++i) header += Concat(",c", i);
  EXPECT_THAT(Csv(header + "\n1\n"), HasSubstr("a.csv:1: the header has over 2000 names"));
  EXPECT_THAT(Csv("id,a\n1,b\n2,\"" + std::string(format::kMaxRecordBytes, 'x')),
              HasSubstr("a.csv:3: the record is over 64 MiB"));
}

// The suite gives every cell as text, so the test declares a table of text fields.
TEST(Csv, PassesCsvSpectrum) {
  const std::optional<Path> suite = DataSet("csv-spectrum");
  if (!suite) GTEST_SKIP() << "needs the data set csv-spectrum";
  const std::vector<std::string> names = Must(ListFolder(*suite / "csvs"));
  ASSERT_FALSE(names.empty());
  for (const std::string& name : names) {
    SCOPED_TRACE(name);
    google::protobuf::Value json;
    const Path answer = (*suite / "json" / name).replace_extension("json");
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(Must(ReadFile(answer)), &json).ok());
    const auto& rows = json.list_value().values();
    std::string proto = "syntax = 'proto2'; message Row {";
    int number = 0;
    for (const auto& [field, value] : rows[0].struct_value().fields()) {
      proto += Concat("optional string ", field, " = ", ++number, ";");
    }

    Site site;
    const DynamicTable table =
        Must(site.database.OpenTable("t", Must(RecordType::FromProto(proto + "}", "Row"))));
    const ImportReport report =
        Must(ImportFiles(site.database, "t", {*suite / "csvs" / name}, {.row_numbers = true}));
    ASSERT_EQ(report.added, rows.size());
    for (int i = 0; i < rows.size(); ++i) {
      const Record row = Must(table.Get(i + 1));
      for (const auto& [field, value] : rows[i].struct_value().fields()) {
        EXPECT_EQ(Must(row.Get<std::string_view>(field)), value.string_value());
      }
    }
  }
}

}  // namespace
}  // namespace rowloom::test
