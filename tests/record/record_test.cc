#include "rowloom/record.h"

#include "support/status.h"
#include "support/test_rows.pb.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

constexpr std::string_view kProto = R"(
  syntax = "proto3";
  package shop;
  import "google/protobuf/timestamp.proto";
  message Item {
    optional double price = 2;
    string name = 1;
    repeated int32 sizes = 3;
    google.protobuf.Timestamp added = 4;
  })";

TEST(RecordType, ReadsAProtoAndSurvivesStorage) {
  const RecordType parsed = Must(RecordType::FromProto(kProto, "Item"));
  const RecordType type =
      Must(RecordType::FromDescriptorSet(parsed.DescriptorSet(), parsed.name()));
  EXPECT_EQ(type.name(), "shop.Item");
  ASSERT_EQ(type.fields().size(), 4);
  EXPECT_EQ(type.fields()[0].name, "name");
  EXPECT_EQ(type.FieldByNumber(2)->kind, FieldKind::kDouble);
  EXPECT_EQ(type.FieldByNumber(5), nullptr);
  EXPECT_EQ(type.NestedType(type.fields()[3]).fields()[0].name, "seconds");
}

TEST(RecordType, ErrorsNameThePlace) {
  const auto invalid = StatusCode::kInvalidArgument;
  EXPECT_TRUE(Fails(RecordType::FromProto("syntax = 'proto3';\nmessage A { int32 a 1; }", "A"),
                    invalid, "line 2, column 21"));
  EXPECT_TRUE(Fails(RecordType::FromProto("syntax = 'proto3'; message A { B b = 1; }", "A"),
                    invalid, "A.b"));
  EXPECT_TRUE(Fails(RecordType::FromProto(kProto, "Itam"), invalid, "did you mean 'Item'"));
}

TEST(Record, SetsAndGetsByName) {
  Record item(Must(RecordType::FromProto(kProto, "Item")));
  EXPECT_EQ(Must(item.Get<double>("price")), std::nullopt);
  EXPECT_EQ(Must(item.Get<std::string_view>("name")), "");
  ASSERT_OK(item.Set("name", "lamp"));
  ASSERT_OK(item.Set("price", 3));
  ASSERT_OK(item.Add("sizes", 7));
  ASSERT_OK(item.Add("sizes", 8));

  Record copy(RecordType::Of(*test::Video::descriptor()));
  copy = item;
  ASSERT_OK(item.Set("name", ""));
  ASSERT_OK(item.Clear("price"));
  EXPECT_EQ(Must(item.Get<std::string_view>("name")), "");
  EXPECT_EQ(Must(item.Get<double>("price")), std::nullopt);
  EXPECT_EQ(Must(copy.Get<std::string_view>("name")), "lamp");
  EXPECT_EQ(Must(copy.Get<double>("price")), 3.0);
  EXPECT_TRUE(Must(copy.GetAll("sizes")) == (std::vector<Value>{7, 8}));
}

TEST(Record, RefusesMisuse) {
  Record item(Must(RecordType::FromProto(kProto, "Item")));
  const auto invalid = StatusCode::kInvalidArgument;
  EXPECT_TRUE(Fails(item.Set("prise", 1), invalid, "did you mean 'price'"));
  EXPECT_TRUE(Fails(item.Set("name", "\xff"), invalid, "not UTF-8"));
  EXPECT_TRUE(Fails(item.Set("sizes", 1), invalid, "use Add"));
  EXPECT_TRUE(Fails(item.Set("added", 1), invalid, "message()"));
  EXPECT_TRUE(Fails(item.Get<int64_t>("price"), invalid, "holds double"));
}

}  // namespace
}  // namespace rowloom
