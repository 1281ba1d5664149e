#include <zstd.h>

#include "format/limits.h"
#include "ingest/fixture.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string Json(const std::string& text) { return Loaded({{"a.jsonl", text}}); }

constexpr std::string_view kRows = "{\"id\":1,\"a\":\"é\"}\n{\"id\":2}\n";

TEST(JsonLines, ReadsAFileHoweverItWasSaved) {
  for (const std::string text : {
           "{\"id\":1,\"a\":\"é\"}\n{\"id\":2}",
           "\xef\xbb\xbf{\"id\":1,\"a\":\"é\"}\r\n\xef\xbb\xbf{\"id\":2}\r\n",
           "\n  { \"a\" : \"\\u00e9\", \"id\" : \"1\" }\t\n \n{\"a\":null,\"id\":2}\n\n",
       }) {
    EXPECT_EQ(Json(text), kRows) << Quoted(text);
  }
}

TEST(JsonLines, NamesEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"id":2,"a":"x)", "field 'a': invalid JSON: the line ends before the object does"},
      {R"({"id":2 "a":1})", "field 'id': invalid JSON: a comma, colon, bracket, quote or value is"},
      {R"({"id":2,"a":"},\"","b":NaN,"c":1})",
       "field 'b': invalid JSON: NaN and Infinity need quotes"},
      {R"({"id":2,})", "invalid JSON: a comma has no member after it"},
      {R"({"id":2}{"id":3})", R"(invalid JSON: '{"id":3}' follows the object)"},
      {R"({"id":2},)", "invalid JSON: ',' follows the object"},
      {R"({"id":2,"a":123456789012345678901})",
       "field 'a': invalid JSON: a number is malformed, or too long"},
      {R"({"id":2,"a":"\ud800"})", "field 'a': invalid JSON: a string has a bad escape"},
      {"{\"id\":2,\"a\":\"caf\xe9\"}", "field 'a': the text is not UTF-8"},
      {R"([{"id":2}])", "this is a JSON array"},
      {"{\n\"id\":2\n}", "an object spans several lines"},
      {"id,a", "'id,a' is not a JSON object"},
      {R"({"a":1})", "the record lacks its id, field 'id'"},
      {R"({"id":6.03183e18})", "field 'id': the id 6.03183e+18 is a floating-point number"},
      {R"({"a":[1,2],"id":1.23457e11})",
       "field 'id': the id 1.23457e+11 is a floating-point number"},
      {R"({"id":9007199254740993.0})", "field 'id': the id 9007199254740992.0 is a floating-point"},
      {R"({"id":"x7"})", "field 'id': 'x7' is not an id"},
      {R"({"id":[2]})", "field 'id': a list is not an id"},
  };
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(Json("{\"id\":1}\n\n" + line + "\n"), StartsWith("a.jsonl:3: " + message));
  }
}

TEST(JsonLines, TakesWholeIdsWrittenWithAPoint) {
  EXPECT_EQ(Json(R"({"a":"1e5:","id":123457000000.0})"
                 "\n"
                 R"({"id":10.0})"),
            "{\"id\":10}\n{\"id\":123457000000,\"a\":\"1e5:\"}\n");
}

TEST(JsonLines, AnyDamagedLineIsLoadedOrPlaced) {
  const std::string line = R"({"id":20000000.0,"a":"x\",","o":{"l":[1e7,[2]]},"n":null})";
  for (size_t at = 0; at < line.size(); ++at) {
    EXPECT_THAT(Json(line.substr(0, at + 1) + (at + 1 == line.size() ? "}" : "")),
                StartsWith("a.jsonl:1: "));
    for (const char c : std::string_view("{}[]\",:\\ ")) {
      EXPECT_THAT(Json(std::string(line).replace(at, 1, 1, c)),
                  testing::AnyOf(StartsWith("a.jsonl:1: "), StartsWith("{\"id\":")));
    }
  }
}

TEST(JsonLines, NestsUpToTheLimit) {
  const auto nested = [](int depth, const std::string& open, char close) {
    std::string line = R"({"id":1,"a":)";
    for (int i = 1; i < depth; ++i) line += open;
    return line + "1" + std::string(depth - 1, close) + "}\n";
  };
  for (const auto& [open, close] : {std::pair("[", ']'), std::pair(R"({"b":)", '}')}) {
    const std::string deepest = nested(format::kMaxNesting, open, close);
    EXPECT_EQ(Json(deepest), deepest);
    EXPECT_THAT(Json(nested(format::kMaxNesting + 1, open, close)),
                HasSubstr("a.jsonl:1: field 'a': values nest more than 32 deep"));
    EXPECT_THAT(Json(nested(100000, open, close)), HasSubstr("nest more than 32 deep"));
  }
}

TEST(JsonLines, RefusesTooManyFields) {
  std::string text;
  for (size_t i = 1; i <= format::kMaxFields; ++i) text += Concat("{\"id\":1,\"k", i, "\":1}\n");
  EXPECT_THAT(Json(text),
              StartsWith("a.jsonl:2000: field 'k2000': the input has over 2000 fields"));
}

TEST(JsonArray, ReadsAnyLayout) {
  for (const std::string text : {
           R"([{"id":1,"a":"é"},{"id":2}])",
           "\xef\xbb\xbf\r\n[\r\n {\r\n  \"id\": 1,\r\n  \"a\": \"é\"\r\n }\r\n "
           ",{\"id\":2}\r\n]\r\n",
       }) {
    EXPECT_EQ(Loaded({{"download", text}}), kRows) << Quoted(text);
  }
  EXPECT_THAT(Json(" [\n] "), HasSubstr("no records"));
}

TEST(JsonArray, IsReadInChunksAndNeverWhenCutOff) {
  const std::string first = R"({"id":1,"a":"],\"\\","l":[{"b":[1,2]}]})";
  const std::string text = " [" + first + ",\n{\"id\":2} ,{\"id\":3}]";
  for (size_t size = 2; size <= text.size(); ++size) {
    const Site site;
    if (size < text.size()) {
      EXPECT_FALSE(site.Import({{"a", text.substr(0, size)}}, {}, {.chunk_bytes = 8}).ok()) << size;
    }
    Must(site.Import({{"a", text + "\n"}}, {}, {.chunk_bytes = size - 1}));
    EXPECT_EQ(site.Export(), first + "\n{\"id\":2}\n{\"id\":3}\n");
  }
}

TEST(JsonArray, NamesEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"id":2})", "the file does not end with the ]"},
      {"7]", "'7' is not a JSON object"},
      {R"({"id":2},])", "invalid JSON: a comma has no element"},
      {R"({"id":2}{"id":3}])", "invalid JSON: no comma before"},
      {R"({"id":2}] [])", "'[]' follows the array"},
      {"{\"id\":2,\n\"a\":NaN}]", "field 'a': invalid JSON: NaN"},
      {R"({"id":1.23457e11}])", "field 'id': the id 1.23457e+11 is a floating-point"},
  };
  for (const auto& [rest, message] : cases) {
    EXPECT_THAT(Json("[{\"id\":\n1},\n" + rest), StartsWith("a.jsonl:3: " + message));
  }
}

std::string Zstd(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

TEST(Zstd, MayBeJoinedButNotCutOff) {
  EXPECT_EQ(Loaded({{"a.csv.zst", Zstd("id,a\n1,") + Zstd("é\n2,\n")}}), kRows);
  EXPECT_EQ(Loaded({{"a", Zstd(std::string(kRows).insert(kRows.size() - 2, 3 << 20, ' '))}}),
            kRows);
  const std::string packed = Zstd(kRows);
  for (size_t size = 4; size < packed.size(); ++size) {
    EXPECT_THAT(Loaded({{"a", packed.substr(0, size)}}), StartsWith("a: the zstd data is cut off"));
  }
  EXPECT_THAT(Loaded({{"a", packed + "and more"}}), StartsWith("a: the zstd data is damaged"));
}

TEST(Encoding, ConvertsTheNamedOneOrSaysWhereItFails) {
  EXPECT_EQ(Loaded({{"a", Gzip("id,a\n1,\xe9\n2,")}}, {.encoding = "windows-1252"}), kRows);
  EXPECT_EQ(Loaded({{"a", std::string("\xff\xfei\0d\0\n\0"
                                      "7\0",
                                      10)}},
                   {.encoding = "utf-16"}),
            "{\"id\":7}\n");
  std::string saved = "id,a\n1,";
  std::string row = R"({"id":1,"a":")";
  for (int i = 0; i < 400000; ++i) {  // Characters straddle the ends of the buffers.
    saved += "\xb3\xc7";
    row += "城";
  }
  EXPECT_TRUE(Loaded({{"a", saved}}, {.encoding = "gb18030"}) == row + "\"}\n");
  EXPECT_THAT(Loaded({{"a", "id,a\n1,x\n2,\xb3"}}, {.encoding = "gb18030"}),
              StartsWith("a:3: the text is not gb18030"));
  EXPECT_THAT(Loaded({{"a", "id\n1"}}, {.encoding = "morse"}), HasSubstr("no encoding 'morse'"));
}

TEST(Gzip, IsKnownByItsContentAndMayBeJoined) {
  const std::string packed =
      Gzip(std::string(kRows.substr(0, 9))) + Gzip(std::string(kRows.substr(9)));
  EXPECT_EQ(Loaded({{"a.JSONL.gz", packed}}), kRows);
  EXPECT_EQ(Loaded({{"download", packed}}), kRows);
  EXPECT_EQ(Loaded({{"a.csv.gz", Gzip("id,a\n1,é\n2,\n")}}), kRows);
}

TEST(Gzip, ThatIsCutOffOrDamagedIsAnError) {
  const std::string packed = Gzip(std::string(kRows));
  for (size_t size = 2; size < packed.size(); ++size) {
    EXPECT_THAT(Loaded({{"a.gz", packed.substr(0, size)}}),
                StartsWith("a.gz: the gzip data is cut off"));
  }
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_THAT(Loaded({{"a.gz", damaged}}), StartsWith("a.gz: the gzip data is damaged"));
}

}  // namespace
}  // namespace rowloom::test
