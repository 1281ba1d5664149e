#include "rule/random_rules.h"

#include <cmath>
#include <initializer_list>
#include <limits>

#include "record/field_codec.h"
#include "support/status.h"

namespace rowloom::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename T>
T Pick(std::mt19937_64& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

std::string RandomText(std::mt19937_64& random) {
  std::string text;
  for (size_t n = random() % 5; n > 0; --n)
    text += Pick(random, {"a", "b", "A", "舞", "é", "%", "_"});
  return text;
}

// `text` keeps a string alive.
Value RandomValue(std::mt19937_64& random, const Field& field, std::string& text) {
  const bool extreme = random() % 10 == 0;
  // A few values are frequent and most are rare, so a column has both kinds of postings.
  const auto number = static_cast<int64_t>(random() % (random() % 2 == 0 ? 4 : 2000));
  switch (field.kind) {
    case FieldKind::kBool: return random() % 3 == 0;
    case FieldKind::kInt:
      if (field.name == "small") return static_cast<int64_t>(random() % 40) - 10;
      if (field.name == "i32" && extreme) return Pick<int64_t>(random, {INT32_MIN, INT32_MAX});
      return extreme ? Pick<int64_t>(random, {INT64_MIN, -1, (1LL << 53) + 1, INT64_MAX}) : number;
    case FieldKind::kUint:
      return extreme ? Pick<uint64_t>(random, {1ULL << 63, UINT64_MAX}) : uint64_t{0} + number;
    case FieldKind::kFloat:
      return extreme ? Pick<double>(random, {-kInfinity, -0.0, 0.1F, NAN}) : 0.25 * number;
    case FieldKind::kDouble:
      if (!extreme) return 0.5 * number - 1;
      return Pick<double>(random, {-kInfinity, -1e300, -0.0, 0.1, 0x1p53, 0x1p63, kInfinity, NAN});
    case FieldKind::kEnum: return Pick<std::string_view>(random, {"NONE", "RED", "GREEN"});
    case FieldKind::kBytes: return text = extreme ? std::string("\0\xff", 2) : RandomText(random);
    default: return text = extreme ? "it's a text that is longer than most" : RandomText(random);
  }
}

std::vector<std::string> LiteralsFor(FieldKind kind, bool for_sqlite) {
  std::mt19937_64 random(7);
  if (kind == FieldKind::kBool) return {"TRUE", "FALSE", "1", "0"};
  if (kind == FieldKind::kEnum) return {"'NONE'", "'RED'", "'GREEN'"};
  std::vector<std::string> literals;
  if (kind == FieldKind::kString || kind == FieldKind::kBytes) {
    literals = {"''",  "'it''s a text that is longer than most'", "'it''s%'", "'%a%'", "'_'",
                "'龙'"};
    for (int i = 0; i < 60; ++i) literals.push_back(Concat("'", RandomText(random), "'"));
    return literals;
  }
  literals = {"0", "-0.0", "0.1", "-1", "-0.5", "2.5", "1e3", "1e30", "-1e999", "1e999"};
  literals.insert(literals.end(),
                  {"2147483647", "-2147483648", "9007199254740992", "9007199254740993",
                   "9223372036854775807", "-9223372036854775808", "9223372036854775808"});
  // SQLite would round these to doubles.
  if (!for_sqlite)
    literals.insert(literals.end(), {"18446744073709551615", "-9223372036854775809"});
  for (int i = 0; i < 60; ++i) literals.push_back(Concat(random() % (i % 2 == 0 ? 30 : 2000)));
  return literals;
}

RandomRule MakeTest(std::mt19937_64& random, const Vocabulary& word) {
  const Field& field = *word.field;
  const auto literal = [&]() -> std::string {
    if (!field.repeated && random() % 40 == 0) return "NULL";
    return word.literals[random() % word.literals.size()];
  };
  const bool ordered = field.kind != FieldKind::kEnum;
  const std::string negation = random() % 4 == 0 ? "NOT " : "";
  std::string test;
  switch (random() % 8) {
    case 0: {
      const std::string is_null = Concat(field.name, " IS ", negation, "NULL");
      return {is_null, is_null};
    }
    case 1:
      test = "IN (" + literal();
      for (size_t n = random() % 8; n > 0; --n) test += ", " + literal();
      test += ")";
      break;
    case 2:
      if (!ordered) break;
      test = "BETWEEN " + literal();
      test += " AND " + literal();
      break;
    case 3:
      if (field.kind == FieldKind::kString) test = "LIKE " + literal();
      break;
    default: break;
  }
  const bool is_comparison = test.empty();
  if (is_comparison) {
    test =
        ordered ? Pick(random, {"=", "!=", "<>", "<", "<=", ">", ">="}) : Pick(random, {"=", "!="});
    test += " " + literal();
  }
  const std::string text = is_comparison ? Concat(negation, field.name, " ", test)
                                         : Concat(field.name, " ", negation, test);
  if (!field.repeated) return {text, text};
  return {text,
          Concat(negation, "(SELECT max(value ", test, ") FROM json_each(", field.name, "))")};
}

}  // namespace

const RecordType& SampleType() {
  static const RecordType type = Must(RecordType::FromProto(R"(
      syntax = "proto3";
      message Sample {
        enum Color { NONE = 0; RED = 1; GREEN = 2; }
        int64 id = 1;
        optional bool flag = 2;
        optional sint32 small = 3;
        optional int32 i32 = 4;
        optional int64 i64 = 5;
        optional fixed64 u64 = 6;
        optional float real32 = 7;
        optional double real64 = 8;
        optional string label = 9;
        optional bytes raw = 10;
        optional Color color = 11;
        optional sfixed64 seldom = 12;
        repeated int64 numbers = 13;
        repeated string words = 14;
        repeated float reals = 15;
        repeated Color colors = 16;
      })",
                                                            "Sample"));
  return type;
}

std::vector<const Field*> FieldsOf(const RecordType& type) {
  std::vector<const Field*> fields;
  for (const Field& field : type.fields()) fields.push_back(&field);
  return fields;
}

std::string RandomRow(std::mt19937_64& random) {
  std::string wire;
  for (const Field& field : SampleType().fields().subspan(1)) {
    size_t count = field.repeated ? random() % 4 : random() % 8 == 0 ? 0 : 1;
    if (field.name == "small") count = 1;
    if (field.name == "seldom" && random() % 50 != 0) count = 0;
    if (count == 0) continue;
    std::vector<std::string> texts(count);
    std::vector<Value> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = RandomValue(random, field, texts[i]);
    EXPECT_OK(record::FieldCodec(field).Append(values, wire));
  }
  return wire;
}

std::vector<Vocabulary> SampleVocabulary(bool for_sqlite) {
  std::vector<Vocabulary> words;
  for (const Field& field : SampleType().fields().subspan(1)) {
    const bool is_portable = field.kind == FieldKind::kBool || field.kind == FieldKind::kInt ||
                             field.kind == FieldKind::kDouble || field.kind == FieldKind::kString;
    if (is_portable || !for_sqlite) words.push_back({&field, LiteralsFor(field.kind, for_sqlite)});
  }
  return words;
}

RandomRule MakeRule(std::mt19937_64& random, const std::vector<Vocabulary>& words, int depth) {
  const Vocabulary& word = words[random() % words.size()];
  if (depth == 0 || random() % 4 == 0) return MakeTest(random, word);
  // Tests of one field are merged before they are evaluated, so make many such neighbours.
  const std::vector<Vocabulary> one = {word};
  const std::vector<Vocabulary>& chosen = random() % 4 == 0 ? one : words;
  const RandomRule a = MakeRule(random, chosen, depth - 1);
  const RandomRule b = MakeRule(random, chosen, depth - 1);
  if (random() % 8 == 0) {
    return {Concat("(", a.text, " EXCEPT ", b.text, ")"),
            Concat("((", a.sql, ") IS TRUE AND (", b.sql, ") IS NOT TRUE)")};
  }
  const char* connective = Pick(random, {" AND ", " OR "});
  const char* open = Pick(random, {"", "(", "(", "NOT ("});
  const char* close = *open == '\0' ? "" : ")";
  return {Concat(open, a.text, connective, b.text, close),
          Concat(open, a.sql, connective, b.sql, close)};
}

}  // namespace rowloom::test
