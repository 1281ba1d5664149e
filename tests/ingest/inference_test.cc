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
