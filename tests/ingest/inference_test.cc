#include <google/protobuf/descriptor.h>

#include "ingest/fixture.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;

// What field "v" exports after each value came in a file of its own, joined by spaces.
std::string Widened(const std::string& extension, const std::vector<std::string>& values) {
  Files files;
  for (const std::string& value : values) {
    files.emplace_back("a." + extension,
                       extension == "csv" ? "w;v\n;" + value : "{\"v\":" + value + "}");
  }
  std::istringstream rows(Loaded(files, {.row_numbers = true}));
  std::string joined;
  for (std::string row; std::getline(rows, row);) {
    const size_t start = row.find("\"v\":");
    if (start == std::string::npos) return row;
    joined += Concat(joined.empty() ? "" : " ", row.substr(start + 4, row.size() - start - 5));
  }
  return joined;
}

TEST(Inference, CellsWidenWithoutLoss) {
  EXPECT_EQ(Widened("csv", {"1", "-9007199254740993"}), "1 -9007199254740993");
  EXPECT_EQ(Widened("csv", {"1", "18446744073709551615"}), "1 18446744073709551615");
  EXPECT_EQ(Widened("csv", {"-1", "18446744073709551615"}), R"("-1" "18446744073709551615")");
  EXPECT_EQ(Widened("csv", {"1", "2.5", "NaN"}), R"(1.0 2.5 "NaN")");
  EXPECT_EQ(Widened("csv", {"9007199254740993", "2.5"}), R"("9007199254740993" "2.5")");
  EXPECT_EQ(Widened("csv", {"12345", "1.50", "02134"}), R"("12345" "1.50" "02134")");
  EXPECT_EQ(Widened("csv", {"True", "FALSE"}), "true false");
  EXPECT_EQ(Widened("csv", {"True", "1"}), R"("True" "1")");
}

TEST(Inference, ADecimalCommaMustBeUnmistakable) {
  EXPECT_EQ(Widened("csv", {"1,500", "2,5"}), "1.5 2.5");
  EXPECT_EQ(Widened("csv", {"1,500", "12"}), R"("1,500" "12")");
  EXPECT_EQ(Widened("csv", {"1.500", "2,5"}), R"("1.500" "2,5")");
  EXPECT_EQ(Widened("csv", {"1.500", "12"}), R"("1.500" "12")");
  EXPECT_EQ(Widened("csv", {"1.500", "2.5"}), "1.5 2.5");
  EXPECT_EQ(Loaded({{"a.csv", "id;a;b;c\n1;4,5;1,200;1.200\n"}}),
            "{\"id\":1,\"a\":4.5,\"b\":1.2,\"c\":\"1.200\"}\n");
}

TEST(Inference, AnUnclearMarkIsRefusedByAFieldOfNumbers) {
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "id,whole,real\n1,1,0.5\n"}}));
  const Files real = {{"b.csv", "id;real\n1;7\n2;1.200\n"}};
  EXPECT_TRUE(
      Fails(site.Import(real), absl::StatusCode::kInvalidArgument,
            "b.csv:3: field 'real': the input does not show whether its decimal mark is a "
            "point or a comma; for '1.200', pass --decimal point (1.2) or --decimal comma (1200)"));
  const Files whole = {{"c.csv", "id;whole\n2;15.000\n"}};
  EXPECT_TRUE(Fails(site.Import(whole), absl::StatusCode::kInvalidArgument, "or pass --decimal"));
  for (const Files& files : {real, whole}) {
    ASSERT_OK(site.Import(files, {.csv = {.decimal = DecimalMark::kComma}}));
  }
  EXPECT_EQ(site.Export(), R"({"id":1,"whole":1,"real":7.0}
{"id":2,"whole":15000,"real":1200.0}
)");
}

TEST(Inference, NotesNumbersThatAreKeptAsText) {
  const Site site;
  const Files files = {{"a.csv",
                        "id,score,plays,zip,title\n1,4.5,7,10001,1984\n2,n/a,\"1,200\",02134,Emma\n"
                        "3,3,8,1,Ulysses\n4,3,8,1,Dune\n5,3,8,1,Beloved\n"}};
  EXPECT_THAT(Must(site.Import(files)).notes,
              testing::ElementsAre(
                  HasSubstr("a.csv:3: field 'score' is kept as text, because it has 'n/a' among"),
                  "a.csv:3: field 'plays' is kept as text, because of '1,200'; to have numbers, "
                  "import into a new table with --decimal point (1200) or --decimal comma (1.2)"));
  EXPECT_THAT(site.Export(), HasSubstr(R"({"id":2,"score":"n/a","plays":"1,200","zip":"02134",)"));
  EXPECT_THAT(Must(site.Import(files)).notes, testing::IsEmpty());
  EXPECT_THAT(Loaded(files, {.csv = {.nulls = {"n/a"}, .decimal = DecimalMark::kPoint}}),
              HasSubstr(R"({"id":2,"plays":1200,"zip":"02134",)"));
}

TEST(Inference, AFieldCanBeMadeTextBeforeItsValuesShowIt) {
  const Site site;
  ASSERT_OK(site.Import({{"a.csv", "id,zip,n\n1,10001,1\n2,1.50,1\n"}}, {.text_fields = {"zip"}}));
  const Files later = {{"b.csv", "id,zip\n3,02134\n"}};
  EXPECT_TRUE(Fails(site.Import(later, {.text_fields = {"zap"}}),
                    absl::StatusCode::kInvalidArgument, "--text: no field 'zap'"));
  EXPECT_TRUE(Fails(site.Import(later, {.text_fields = {"n"}}), absl::StatusCode::kInvalidArgument,
                    "--text: field 'n' holds whole numbers"));
  ASSERT_OK(site.Import(later));
  EXPECT_EQ(site.Export(), R"({"id":1,"zip":"10001","n":1}
{"id":2,"zip":"1.50","n":1}
{"id":3,"zip":"02134"}
)");
}

TEST(Inference, JsonValuesWidenWithoutLoss) {
  EXPECT_EQ(Widened("jsonl", {"1", "2.5"}), "1.0 2.5");
  EXPECT_EQ(Widened("jsonl", {R"("1")", R"("true")"}), R"("1" "true")");
  EXPECT_EQ(Widened("jsonl", {"12345", "true", R"("02134")"}), R"("12345" "true" "02134")");
  EXPECT_EQ(Widened("jsonl", {"9007199254740993", "0.5"}), R"("9007199254740993" "0.5")");
  EXPECT_EQ(Widened("jsonl", {"1", "[2,3.5]"}), "[1.0] [2.0,3.5]");
  EXPECT_EQ(Widened("jsonl", {"{}", R"({"a":{"b":[1]}})"}), R"({} {"a":{"b":[1]}})");
  EXPECT_EQ(Widened("jsonl", {"[[],[[1,2],[3]]]", "[[]]"}), "[[],[[1,2],[3]]] [[]]");
}

TEST(Inference, ValuesThatShareNoTypeAreNamed) {
  EXPECT_THAT(Widened("jsonl", {"1", R"({"a":1})"}),
              HasSubstr("field 'v': it holds objects, not 1"));
  EXPECT_THAT(Widened("jsonl", {"[[1],2]"}), HasSubstr("field 'v': it holds lists, not 2"));
  EXPECT_THAT(Widened("jsonl", {"[1,null]"}),
              HasSubstr("field 'v': a list or map cannot hold null"));
  EXPECT_THAT(Widened("jsonl", {"[null]"}), HasSubstr("field 'v': a list or map cannot hold null"));
  EXPECT_THAT(Widened("jsonl", {R"([[1],{"a":1}])"}), HasSubstr("mixes lists and objects"));
}

TEST(Inference, AnyKeyMayNameAField) {
  const std::string row =
      R"({"编号":7,"城市":"上海","a b":1,"a_b":2,"aB":3,"field_2":4,"":5,"id":"x","Row":{"1":true}})"
      "\n";
  EXPECT_EQ(Loaded({{"a.jsonl", row}}, {.id_field = "编号"}), row);
}

TEST(Inference, FieldsHavePresenceAndListsArePacked) {
  const Site site;
  const std::string row = "{\"id\":1,\"n\":0,\"s\":\"\",\"list\":[0]}\n";
  ASSERT_OK(site.Import({{"a.jsonl", row}}));
  EXPECT_EQ(site.Export(), row);
  const RecordType type = Must(site.database.OpenTable("t")).type();
  EXPECT_TRUE(type.inferred());
  EXPECT_TRUE(Must(type.FindField("list"))->descriptor->is_packed());
}

TEST(Inference, ALaterImportAddsFieldsAndChangesNone) {
  const Site site;
  ASSERT_OK(site.Import({{"a.jsonl", R"({"id":1,"later":null,"n":1,"o":{"a":1},"list":[]})"}}));
  ASSERT_OK(site.Import({{"b.jsonl", R"({"later":5,"o":{"b":"x"},"id":2,"list":[true]})"}}));
  const std::string rows = R"({"id":1,"n":1,"o":{"a":1}}
{"id":2,"o":{"b":"x"},"later":5,"list":[true]}
)";
  EXPECT_EQ(site.Export(), rows);

  for (const std::string cell : {"2.5", "007", "many"}) {
    EXPECT_TRUE(Fails(site.Import({{"c.csv", "id,extra,n\n3,x,3\n4,x," + cell}}),
                      absl::StatusCode::kInvalidArgument,
                      "c.csv:3: field 'n': it holds whole numbers (int64), not '" + cell));
  }
  EXPECT_EQ(site.Export(), rows);
  EXPECT_FALSE(Must(site.database.OpenTable("t")).type().FindField("extra").ok());
}

}  // namespace
}  // namespace rowloom::test
