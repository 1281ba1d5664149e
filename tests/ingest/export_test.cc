#include <random>
#include <sstream>

#include "format/json_text.h"
#include "ingest/fixture.h"

namespace rowloom::test {
namespace {

using testing::StartsWith;

std::string Exported(const Site& site, ExportFormat format) {
  std::ostringstream out;
  Must(Must(ViewHandle::Open(Must(site.database.OpenTable("t")), {})).Export(out, format));
  return out.str();
}

void ExpectToReadBack(const std::string& rows) {
  const Site site;
  Must(site.Import({{"a.jsonl", rows}}));
  for (const auto& [name, format] :
       {std::pair("a.csv", ExportFormat::kCsv), std::pair("a.tsv", ExportFormat::kTsv)}) {
    const Files files = {{name, Exported(site, format)}};
    const ImportOptions options{.csv = {.quotes = true}};
    EXPECT_EQ(Loaded(files, options), site.Export());
    const ImportReport again = Must(site.Import(files, options));
    EXPECT_EQ(again.added + again.changed, 0);
  }
}

TEST(CsvExport, QuotesTextAndGuardsFormulas) {
  const Site site;
  Must(site.Import({{"a.jsonl", R"({"id":1,"=a":"=1+1","n":-5,"zip":"10001","tags":["x"]}
{"id":2,"=a":"say \"hi\"","zip":""}
{"id":3,"=a":"'@x","zip":"it's"})"}}));
  EXPECT_EQ(Exported(site, ExportFormat::kCsv), R"(id,"'=a",n,zip,tags:json
1,"'=1+1",-5,"10001","[""x""]"
2,"say ""hi""",,"",
3,"''@x",,it's,
)");
}

TEST(CsvExport, ReadsBackEveryKindOfValue) {
  ExpectToReadBack(
      R"({"id":1,"-b":true,"r":3.0,"u":18446744073709551615,"code":"12","word":"true","l":[[1],[2,3]],"o":{"k":"=\"x\"\n"},"x:json":-1}
{"id":2,"r":"-Infinity","code":"-7"}
{"id":3,"r":1e+300}
{"id":-9223372036854775807,"r":0.30000000000000004})");
}

TEST(CsvExport, ReadsBackAnyText) {
  constexpr std::string_view kAlphabet = "'\"=+-@ \t\r\n,;|1.a[";
  std::mt19937 random(1);
  format::ByteBuffer rows;
  for (int id = 1; id <= 2000; ++id) {
    rows.Put(Concat("{\"id\":", id));
    for (const std::string_view key : {",\"a\":", ",\"b\":"}) {
      std::string text(random() % 5, ' ');
      for (char& c : text) c = kAlphabet[random() % kAlphabet.size()];
      rows.Put(key);
      format::AppendJsonString(text, rows);
    }
    rows.Put("}\n");
  }
  ExpectToReadBack(std::move(rows).Take());
}

TEST(CsvExport, AJsonColumnThatIsNotJsonIsPlaced) {
  EXPECT_THAT(Loaded({{"a.csv", "id,tags:json\n1,[1]\n2,[1\n"}}),
              StartsWith("a.csv:3: field 'tags': '[1' is not JSON"));
}

}  // namespace
}  // namespace rowloom::test
