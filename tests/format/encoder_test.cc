#include "format/encoder.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include "format/json_writer.h"
#include "format/reader.h"
#include "support/status.h"
#include "support/test_rows.pb.h"

namespace rowloom::format {
namespace {

namespace pb = google::protobuf;
using test::Everything;
using test::Must;

RecordType EverythingType() { return RecordType::Of(*Everything::descriptor()); }

absl::StatusOr<EncodedBatch> EncodeText(const std::string& text,
                                        const RecordType& type = EverythingType()) {
  std::istringstream stream(text);
  ASSIGN_OR_RETURN(Reader reader, Reader::Open(StreamSource(stream, "in"), {}));
  ASSIGN_OR_RETURN(const std::optional<Chunk> chunk, reader.Next());
  ASSIGN_OR_RETURN(const ParsedBatch parsed, chunk->Parse());
  return Encode({.type = type, .id_field = 1, .id_key = "id"}, parsed.tape, "in", 1);
}

std::string Deterministic(const pb::Message& message) {
  std::string wire;
  pb::io::StringOutputStream stream(&wire);
  pb::io::CodedOutputStream coded(&stream);
  coded.SetSerializationDeterministic(true);
  EXPECT_TRUE(message.SerializeToCodedStream(&coded));
  coded.Trim();
  return wire;
}

Everything RandomRow(std::mt19937_64& random) {
  const auto bits = [&]() -> uint64_t {
    return random() % 3 == 0 ? 0 : static_cast<int64_t>(random()) >> (random() % 64);
  };
  const auto word = [&] {
    const std::array<std::string, 6> words = {"", "a", "舞台", "\"\\\n", "007", {'\0'}};
    return words[random() % words.size()] + std::string(random() % 9 == 0 ? 200 : 0, 'x');
  };
  const auto address = [&](Everything::Address& to) {
    to.set_city(word());
    to.set_zip(bits());
  };
  Everything row;
  row.set_flag(bits() != 0);
  row.set_i32(bits());
  row.set_i64(bits());
  row.set_u32(bits());
  row.set_u64(bits());
  row.set_s32(bits());
  row.set_s64(bits());
  row.set_f32(bits());
  row.set_f64(bits());
  row.set_sf32(bits());
  row.set_sf64(bits());
  row.set_real32(std::ldexp(static_cast<float>(bits()), -30));
  row.set_real64(random() % 9 == 0 ? -INFINITY : std::ldexp(static_cast<int64_t>(bits()), -20));
  row.set_text(word());
  row.set_blob(word() + (random() % 2 == 0 ? "\xff\xfe" : ""));
  row.set_color(static_cast<Everything::Color>(random() % 4));
  row.set_far(bits());
  if (random() % 2 == 0) address(*row.mutable_address());
  if (random() % 2 == 0) row.set_maybe(bits());
  if (random() % 2 == 0) row.set_email(word());
  if (random() % 3 == 0) row.set_phone(bits());
  while (random() % 3 != 0) row.add_numbers(bits());
  while (random() % 2 != 0) row.add_words(word());
  while (random() % 2 != 0) address(*row.add_addresses());
  while (random() % 3 != 0) (*row.mutable_counts())[word()] = bits();
  while (random() % 2 != 0) row.add_colors(static_cast<Everything::Color>(random() % 3));
  return row;
}

TEST(Encoder, MatchesProtobufOnOurJsonInAnyOrderAndOnItsOwn) {
  const RecordType type = EverythingType();
  std::vector<const Field*> fields;
  for (const Field& field : type.fields()) fields.push_back(&field);
  pb::util::JsonPrintOptions with_defaults;
  with_defaults.always_print_primitive_fields = true;

  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    Everything row = RandomRow(random);
    const std::string wire = Deterministic(row);
    row.set_id(static_cast<RowId>(random()));
    std::shuffle(fields.begin() + 1, fields.end(), random);
    std::string json;
    ASSERT_OK(JsonWriter(type, fields).Append(row.id(), row.SerializeAsString(), json));
    json += '\n';
    ASSERT_TRUE(pb::util::MessageToJsonString(row, &json, with_defaults).ok());

    const EncodedBatch batch = Must(EncodeText(json));
    ASSERT_EQ(batch.size(), 2);
    for (size_t i = 0; i < batch.size(); ++i) {
      ASSERT_EQ(batch[i].id, row.id());
      ASSERT_EQ(batch[i].payload, wire) << json;
    }
  }
}

TEST(Encoder, SortsMapKeysAsProtobufDoes) {
  const RecordType type = Must(RecordType::FromProto(R"(
      syntax = "proto3";
      message M {
        int64 id = 1;
        map<sint32, M> by_number = 2;
        map<bool, string> by_flag = 3;
        map<uint64, double> by_hash = 4;
        repeated int32 unpacked = 5 [packed = false];
      })",
                                                     "M"));
  const std::string fields = R"("byNumber":{"10":{"unpacked":[0,-1]},"-3":{},"2":{"byFlag":{}}},)"
                             R"("by_flag":{"true":"","false":"n"},)"
                             R"("by_hash":{"18446744073709551615":0,"7":0.5}})";
  Record expected(type);
  ASSERT_TRUE(pb::util::JsonStringToMessage("{" + fields, &expected.message()).ok());
  EXPECT_EQ(Must(EncodeText(R"({"id":1,)" + fields, type))[0].payload,
            Deterministic(expected.message()));
}

TEST(Encoder, ReadsCellsAsTheirFieldsTypes) {
  Everything expected;
  expected.set_flag(true);
  expected.set_i32(7);
  expected.set_real32(1000);
  expected.set_text("007");
  expected.set_color(Everything::RED);
  expected.add_numbers(3);
  EXPECT_EQ(
      Must(EncodeText("text,id,flag,i32,real32,color,numbers\n007,1,1,007,1e3,RED,3"))[0].payload,
      Deterministic(expected));
}

TEST(Encoder, ListsWhatARecordClears) {
  const EncodedBatch batch =
      Must(EncodeText(R"({"id":1,"i32":0,"text":null,"maybe":0,"numbers":[],"phone":5})"));
  EXPECT_THAT(std::vector(batch[0].cleared.begin(), batch[0].cleared.end()),
              testing::UnorderedElementsAre(
                  Everything::kI32FieldNumber, Everything::kTextFieldNumber,
                  Everything::kNumbersFieldNumber, Everything::kEmailFieldNumber));
}

TEST(Encoder, NamesWhatDoesNotFit) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("i32":2147483648)", "'i32': it holds whole numbers (int32), not 2147483648"},
      {R"("u64":-1)", "'u64': it holds whole numbers (uint64), not -1"},
      {R"("i64":1.5)", "'i64': it holds whole numbers (int64), not 1.5"},
      {R"("i64":"6.03183E+18")", "'i64': it holds whole numbers (int64), not '6.03183E+18'"},
      {R"("real32":1e300)", "'real32': it holds numbers (float), not 1e+300"},
      {R"("flag":2)", "'flag': it holds true or false, not 2"},
      {R"("text":["a"])", "'text': it holds text, not a list"},
      {R"("blob":"!")", "'blob': it holds bytes in base64, not '!'"},
      {R"("color":"BLUE")",
       "'color': it holds values of rowloom.test.Everything.Color, not 'BLUE'"},
      {R"("address":3)", "'address': it holds objects, not 3"},
      {R"("address":{"zip":"x"})", "'address.zip': it holds whole numbers (int32), not 'x'"},
      {R"("numbers":[1,null])", "'numbers': a list or map cannot hold null"},
      {R"("counts":{"a":1,"a":2})", "'counts.a': the record has it twice"},
      {R"("i32":1,"i32":2)", "'i32': the record has it twice"},
      {R"("id":2)", "'id': the record has it twice"},
      {R"("email":"e","phone":1)", "'email': it shares the oneof 'contact' with 'phone'"},
      {R"("txet":null)", "'txet': the declared type rowloom.test.Everything has no field 'txet'"},
  };
  for (const auto& [members, message] : cases) {
    EXPECT_TRUE(test::Fails(EncodeText("\n{\"id\":1," + members + "}"),
                            absl::StatusCode::kInvalidArgument, "in:2: field " + message));
  }
}

}  // namespace
}  // namespace rowloom::format
