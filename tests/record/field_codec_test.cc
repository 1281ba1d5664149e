#include "record/field_codec.h"

#include <google/protobuf/text_format.h>

#include "record/field_reader.h"
#include "support/status.h"
#include "support/test_rows.pb.h"

namespace rowloom::record {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)
using test::Everything;
using test::Must;

struct Sample {
  std::string_view field;
  std::vector<Value> values;
  std::string text;  // The same in protobuf's text format.
};

class FieldCodecTest : public testing::Test {
 protected:
  const Field* field(std::string_view name) const { return Must(type_.FindField(name)); }

  const RecordType type_ = RecordType::Of(*Everything::descriptor());
};

TEST_F(FieldCodecTest, WritesAndReadsWhatProtobufDoes) {
  const Sample samples[] = {
      {"flag", {true}, "true"},
      {"i32", {-5}, "-5"},
      {"i64", {INT64_MIN}, "-9223372036854775808"},
      {"u32", {int64_t{UINT32_MAX}}, "4294967295"},
      {"u64", {UINT64_MAX}, "18446744073709551615"},
      {"s32", {INT32_MIN}, "-2147483648"},
      {"s64", {INT64_MAX}, "9223372036854775807"},
      {"f32", {int64_t{UINT32_MAX}}, "4294967295"},
      {"f64", {UINT64_MAX}, "18446744073709551615"},
      {"sf32", {-7}, "-7"},
      {"sf64", {-7}, "-7"},
      {"real32", {0.25}, "0.25"},
      {"real64", {0.1}, "0.1"},
      {"text", {"舞台"sv}, "'舞台'"},
      {"blob", {"\0\xff"sv}, R"('\000\377')"},
      {"color", {"GREEN"sv}, "GREEN"},
      {"maybe", {0}, "0"},
      {"numbers", {1, -1, 300}, "[1, -1, 300]"},
      {"words", {"a"sv, ""sv}, "['a', '']"},
      {"colors", {"RED"sv, "COLOR_UNSET"sv}, "[RED, COLOR_UNSET]"},
      {"far", {9}, "9"},
  };
  for (const auto& [name, values, text] : samples) {
    Everything message;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(Concat(name, ": ", text), &message));
    std::string wire;
    ASSERT_OK(FieldCodec(*field(name)).Append(values, wire));
    EXPECT_EQ(wire, message.SerializeAsString()) << name;

    FieldReader reader(std::vector{field("id"), field(name)});
    ASSERT_OK(reader.Read(wire));
    EXPECT_TRUE(reader.values(0).empty());
    EXPECT_TRUE(std::ranges::equal(reader.values(1), values)) << name;
  }
}

TEST_F(FieldCodecTest, RefusesValuesThatDoNotFit) {
  const std::pair<std::string_view, Value> misfits[] = {
      {"i32", int64_t{1} << 31}, {"u32", -1},      {"u64", -1}, {"i64", UINT64_MAX}, {"i64", 1.5},
      {"i64", 6.03e18},          {"real32", 1e39}, {"flag", 1}, {"text", 1},         {"i64", "1"sv},
      {"color", "PINK"sv}};
  for (const auto& [name, value] : misfits) {
    std::string wire;
    EXPECT_TRUE(test::Fails(FieldCodec(*field(name)).Append(value, wire),
                            absl::StatusCode::kInvalidArgument, "does not fit"))
        << name;
  }
}

TEST_F(FieldCodecTest, ReaderMergesAsProtobufDoesAndRefusesCuts) {
  Everything first;
  first.set_text("old");
  first.add_numbers(1);
  Everything second;
  second.set_text("new");
  second.add_numbers(2);
  const std::string wire = first.SerializeAsString() + second.SerializeAsString();
  FieldReader reader(std::vector{field("text"), field("numbers")});
  ASSERT_OK(reader.Read(wire));
  EXPECT_TRUE(std::ranges::equal(reader.values(0), std::vector<Value>{"new"sv}));
  EXPECT_TRUE(std::ranges::equal(reader.values(1), std::vector<Value>{1, 2}));
  EXPECT_TRUE(test::Fails(reader.Read(wire.substr(0, 4)), absl::StatusCode::kDataLoss));
}

}  // namespace
}  // namespace rowloom::record
