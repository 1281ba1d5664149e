#include "format/json_writer.h"

#include <google/protobuf/text_format.h>

#include "support/status.h"
#include "support/test_rows.pb.h"

namespace rowloom::format {
namespace {

using test::Must;

std::string Wire(const std::string& text) {
  test::Everything row;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &row));
  return row.SerializeAsString();
}

absl::StatusOr<std::string> Json(const RecordType& type, const std::vector<std::string>& names,
                                 std::string_view wire,
                                 JsonWriter::IdField id_field = JsonWriter::IdField::kFirst) {
  std::vector<const Field*> fields;
  fields.reserve(names.size());
  for (const std::string& name : names) fields.push_back(Must(type.FindField(name)));
  std::string out;
  RETURN_IF_ERROR(JsonWriter(type, fields, id_field).Append(-7, wire, out));
  return out;
}

absl::StatusOr<std::string> Json(const std::vector<std::string>& names, std::string_view wire) {
  return Json(RecordType::Of(*test::Everything::descriptor()), names, wire);
}

TEST(JsonWriter, WritesScalarsExactly) {
  EXPECT_EQ(Must(Json({"id", "flag", "i64", "u64", "real32", "real64", "text", "blob", "color"},
                      Wire(R"(flag: true i64: -9007199254740993 u64: 18446744073709551615
                              real32: 0.1 real64: 3 text: "舞台 \"a\"\\ and on\n\001" blob: "\377\0"
                              color: GREEN)"))),
            R"({"id":-7,"flag":true,"i64":-9007199254740993,"u64":18446744073709551615,)"
            R"("real32":0.1,"real64":3.0,"text":"舞台 \"a\"\\ and on\n\u0001","blob":"/wA=",)"
            R"("color":"GREEN"})");
  EXPECT_EQ(Must(Json({"id", "real32", "real64"}, Wire("real32: -inf real64: nan"))),
            R"({"id":-7,"real32":"-Infinity","real64":"NaN"})");
}

TEST(JsonWriter, WritesListsMessagesAndMaps) {
  EXPECT_EQ(Must(Json({"id", "address", "numbers", "addresses", "counts", "colors"},
                      Wire(R"(address {} numbers: [1, -2] addresses { city: "a" zip: 1 }
                              addresses {} counts { key: "k" value: 0 } colors: [RED, 9])"))),
            R"({"id":-7,"address":{},"numbers":[1,-2],"addresses":[{"city":"a","zip":1},{}],)"
            R"("counts":{"k":0},"colors":["RED",9]})");
}

TEST(JsonWriter, FollowsTheGivenOrderAndTakesTheLastValue) {
  const std::string wire = Wire("i32: 1 words: 'a' far: 5") + Wire("i32: 2 words: 'b' u32: 9");
  EXPECT_EQ(Must(Json({"id", "far", "words", "text", "i32"}, wire)),
            R"({"id":-7,"far":5,"words":["a","b"],"i32":2})");
}

TEST(JsonWriter, NamesTheIdOfATypeWithoutOne) {
  const RecordType type =
      Must(RecordType::FromProto("syntax = 'proto3'; message M { string id = 1; }", "M"));
  EXPECT_EQ(Must(Json(type, {}, "", JsonWriter::IdField::kNone)), R"({"id":-7})");
  EXPECT_EQ(Must(Json(type, {"id"}, "\n\x01x", JsonWriter::IdField::kNone)),
            R"({"_id":-7,"id":"x"})");
}

TEST(JsonWriter, RefusesMalformedAndEndlessBytes) {
  const std::string wire = Wire("text: 'abc'");
  EXPECT_TRUE(test::Fails(Json({"id", "text"}, wire.substr(0, wire.size() - 1)),
                          absl::StatusCode::kDataLoss, "row -7"));

  const RecordType type =
      Must(RecordType::FromProto("syntax = 'proto3'; message M { M next = 1; }", "M"));
  std::string nested;
  for (int depth = 1; depth <= 200; ++depth) {
    std::string outer = "\n";
    AppendSized(outer, nested);
    nested = outer;
    ASSERT_EQ(Json(type, {"next"}, nested, JsonWriter::IdField::kNone).ok(), depth <= 100);
  }
}

}  // namespace
}  // namespace rowloom::format
