#include <archive.h>
#include <archive_entry.h>

#include "ingest/fixture.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string Zip(const Files& parts) {
  std::string zip(size_t{1} << 20, '\0');
  size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_zip(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, zip.data(), zip.size(), &size);
  for (const auto& [name, content] : parts) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  EXPECT_EQ(archive_write_free(writer), ARCHIVE_OK);
  return zip.substr(0, size);
}

// The sheet "Data" has `rows`, and comes after a hidden one. Styles 1 to 5 are a date, a time, a
// duration, a code of five digits and a number with a unit.
std::string Workbook(const std::string& rows, const std::string& strings = "<sst/>") {
  return Zip({
      {"xl/data.xml", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"},
      {"xl/old.xml", "<worksheet><sheetData><row><c><v>9</v></c></row></sheetData></worksheet>"},
      {"_rels/.rels", R"(<R><Relationship Type="x/officeDocument" Target="xl/book.xml"/></R>)"},
      {"xl/book.xml",
       R"(<workbook><sheet name="Old" state="hidden" r:id="o"/><sheet name="Data" r:id="d"/></workbook>)"},
      {"xl/_rels/book.xml.rels", R"(<R><Relationship Id="d" Target="/xl/data.xml"/>
          <Relationship Id="o" Target="old.xml"/><Relationship Type="x/styles" Target="s.xml"/>
          <Relationship Type="x/sharedStrings" Target="t.xml"/></R>)"},
      {"xl/s.xml", R"(<s><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/>
          <numFmt numFmtId="165" formatCode="00000"/>
          <numFmt numFmtId="166" formatCode="[Red]0 &quot;days&quot;"/></numFmts>
          <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/>
          <xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="164"/><xf numFmtId="165"/>
          <xf numFmtId="166"/></cellXfs></s>)"},
      {"xl/t.xml", strings},
  });
}

std::string TextCell(std::string_view text) {
  return Concat("<c t='inlineStr'><is><t>", text, "</t></is></c>");
}

std::string NumberCell(std::string_view number, int style = 0) {
  return Concat("<c s='", style, "'><v>", number, "</v></c>");
}

std::string SheetRow(const std::string& cells) { return "<row>" + cells + "</row>"; }
std::string HeaderRow() { return SheetRow(TextCell("id") + TextCell("a")); }

std::string Sheet(const std::string& rows, const ImportOptions& options = {}) {
  return Loaded({{"a.xlsx", Workbook(rows)}}, options);
}

TEST(Xlsx, SpellsEachKindOfCell) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {NumberCell("6031830000000000001"), "6031830000000000001"},
      {NumberCell("1.23456789E8"), "123456789"},
      {NumberCell("5.0999999999999996"), "5.1"},
      {NumberCell("45322", 1), R"("2024-01-31")"},
      {NumberCell("59", 1), R"("1900-02-28")"},
      {NumberCell("45322.75", 1), R"("2024-01-31T18:00:00")"},
      {NumberCell("0.50001157407", 2), R"("12:00:01")"},
      {NumberCell("1.5", 3), R"("36:00:00")"},
      {NumberCell("2134", 4), R"("02134")"},
      {NumberCell("3", 5), "3"},
      {"<c t='b'><v>1</v></c>", "true"},
      {"<c t='e'><f>NA()</f><v>#N/A</v></c>", R"("#N/A")"},
      {TextCell("12"), R"("12")"},
      {TextCell("'=a, \"b\"_x000D_\n_x005F_x0041_ "), R"("'=a, \"b\"\r\n_x0041_ ")"},
      {"<c t='inlineStr'><is><r><t>東</t></r><r><t>京</t></r><rPh><t>x</t></rPh></is></c>",
       R"("東京")"},
  };
  for (const auto& [cell, json] : cases) {
    EXPECT_EQ(Sheet(HeaderRow() + SheetRow(NumberCell("1") + cell)),
              "{\"id\":1,\"a\":" + json + "}\n");
  }
}

TEST(Xlsx, KeepsLongIdsAndNamesTheRowOfARoundedOne) {
  const std::string rows =
      HeaderRow() + SheetRow(TextCell("6031830000000000001") + TextCell("x\ny"));
  EXPECT_EQ(Sheet(rows), "{\"id\":6031830000000000001,\"a\":\"x\\ny\"}\n");
  for (const std::string_view id : {"6.03183E+18", "1.23456789012345E+15"}) {
    EXPECT_THAT(Sheet(rows + "<row r='7'>" + NumberCell(id) + "</row>"),
                testing::AllOf(StartsWith("a.xlsx:7: field 'id'"), HasSubstr("rounded")));
  }
}

TEST(Xlsx, AnAbsentCellClearsItsField) {
  const Site site;
  Must(site.Import({{"a.csv", "id,a\n1,x\n"}}));
  const ImportReport report =
      Must(site.Import({{"a", Workbook(HeaderRow() + SheetRow(NumberCell("1")))}}));
  EXPECT_EQ(site.Export(), "{\"id\":1}\n");
  EXPECT_THAT(report.notes, testing::ElementsAre(HasSubstr("only sheet 'Data' was read")));
}

TEST(Xlsx, NotesNumbersThatAreStoredAsText) {
  const Files files = {{"a", Workbook(HeaderRow() + SheetRow(TextCell("1") + TextCell("1,5")))}};
  EXPECT_THAT(Must(Site().Import(files, {.sheet = "Data"})).notes,
              testing::ElementsAre(StartsWith("field 'a' is kept as text")));
  EXPECT_THAT(Must(Site().Import(files, {.text_fields = {"a"}, .sheet = "Data"})).notes,
              testing::IsEmpty());
}

TEST(Xlsx, ChoosesTheSheetAndTheHeader) {
  EXPECT_EQ(Sheet("", {.sheet = "Old", .csv = {.header = {"id"}}}), "{\"id\":9}\n");
  EXPECT_THAT(Sheet("", {.sheet = "New"}), HasSubstr("one of 'Old', 'Data'"));
  const std::string titled = SheetRow(TextCell("Report")) + HeaderRow() + SheetRow(NumberCell("1"));
  EXPECT_THAT(Sheet(titled), HasSubstr("pass --skip-lines 1"));
  EXPECT_EQ(Sheet(titled, {.csv = {.skip_lines = 1}}), "{\"id\":1}\n");
  EXPECT_THAT(Loaded({{"a.csv", "id\n1"}}, {.sheet = "Old"}), HasSubstr("not an .xlsx workbook"));
  EXPECT_THAT(Loaded({{"a.zip", Zip({{"a.csv", "id\n1"}})}}), HasSubstr("not an .xlsx workbook"));
}

TEST(Xlsx, RefusesWhatWouldGrowTooLarge) {
  std::string rows;
  while (rows.size() <= size_t{16} << 20) rows += "<row></row>";
  EXPECT_THAT(Sheet(rows), HasSubstr("inflates to over 16 MiB"));
  rows = HeaderRow();
  for (int i = 0; i < 200; ++i) rows += SheetRow(NumberCell("1") + "<c t='s'><v>0</v></c>");
  const std::string strings = "<sst><si><t>" + std::string(100000, 'x') + "</t></si></sst>";
  EXPECT_THAT(Loaded({{"a", Workbook(rows, strings)}}), HasSubstr("add up to over 16 MiB"));
  EXPECT_THAT(Loaded({{"a", Workbook(rows, "<!DOCTYPE sst []><sst/>")}}),
              HasSubstr("document type"));
  EXPECT_THAT(Sheet(SheetRow(TextCell(std::string(300000, 'x')))), HasSubstr("over 256 KiB"));
  EXPECT_THAT(Sheet("<row r='99999999999'/>"), HasSubstr("out of place"));
}

TEST(Xlsx, DamageNeverGivesOtherRows) {
  const std::string zip =
      Workbook(HeaderRow() + SheetRow(NumberCell("1") + NumberCell("45322", 1)));
  for (size_t at = 4; at < zip.size(); at += 7) {
    std::string damaged = zip;
    damaged[at] ^= 4;
    for (const std::string& bytes : {damaged, zip.substr(0, at)}) {
      EXPECT_THAT(Loaded({{"a.xlsx", bytes}}),
                  testing::AnyOf(StartsWith("a.xlsx:"), "{\"id\":1,\"a\":\"2024-01-31\"}\n"))
          << at;
    }
  }
}

TEST(Xlsx, ReadsTheReadxlSuite) {
  const std::optional<Path> suite = DataSet("readxl-xlsx");
  if (!suite) GTEST_SKIP() << "no readxl-xlsx";
  struct Case {
    std::string file;
    std::string expected;  // Part of the rows, or of the message.
    std::string sheet;
    std::vector<std::string> header;
  };
  const std::string iris = R"({"id":150,"Sepal.Length":5.9,"Sepal.Width":3.0,"Petal.Length":5.1,)";
  const std::vector<Case> cases = {
      {"big-texty-numbers-xlsx", R"("number":"2147483649","number as text":"2147483649")"},
      {"blanks", "{\"id\":1,\"y\":\"a\"}\n{\"id\":2,\"x\":1}\n"},
      {"empty-sheets", "no records", "header_only"},
      {"inlineStr", R"("NN":1,"Hierarchy":"+","Outline Number":"1.01.","ID":"RQ11610")"},
      {"inlineStr2", R"("NNNN":1,"BeforeHierarchy":"+")"},
      {"iris-excel-xlsx", iris},
      {"iris-google-doc", iris},
      {"missing-first-column", "the header starts with the number 1"},
      {"missing-first-column", R"({"id":3,"b":3})", "", {"a", "b"}},
      {"missing-v-node-xlsx", R"({"id":1,"A":1,"B":2})"},
      {"no-styles-or-sharedStrings-parts", R"("Age":73,"Churn probability":0.143292665})"},
      {"nonstandard-xml-ns-prefix", R"({"id":2,"a":2,"b":4})"},
      {"richtext-coloured", R"({"id":1,"a":"abcd","b":"abcd")", "", {"a", "b", "c", "d"}},
      {"sheet-xml-lookup", R"("continent":"Europe","year":1952,)", "Europe"},
      {"types", R"({"id":1,"boolean":true,"date":"2017-02-27","numeric":1,"text":"hello"})"},
      {"utf8-sheet-names", R"({"id":1,"x":1})", "∂"},
      {"whitespace-xlsx", R"(:"\t<-tab, tab->\t")"},
  };
  for (const auto& [file, expected, sheet, header] : cases) {
    EXPECT_THAT(Loaded({{file, Must(ReadFile(*suite / (file + ".xlsx")))}},
                       {.row_numbers = true, .sheet = sheet, .csv = {.header = header}}),
                HasSubstr(expected));
  }
}

}  // namespace
}  // namespace rowloom::test
