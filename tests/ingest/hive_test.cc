#include <algorithm>

#include "ingest/fixture.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// With \001, \002 and \003 in place of | , and :
std::string HiveText(std::string text) {
  std::ranges::replace(text, '|', '\001');
  std::ranges::replace(text, ',', '\002');
  std::ranges::replace(text, ':', '\003');
  return text;
}

ImportOptions Named() { return {.csv = {.header = {"id", "name", "tags", "scores"}}}; }

std::string Hive(const std::string& text) {
  return Loaded({{"000000_0", HiveText(text)}}, Named());
}

TEST(Hive, ReadsNullsListsAndMaps) {
  EXPECT_EQ(Hive("1| \"Ann |a,b,|x:1,y:\\N\r\n\n \n2|\\N|c|y:2.5\n3|||\n4|007|\\N|\\N"),
            R"({"id":1,"name":" \"Ann ","tags":["a","b",""],"scores":{"x":1}}
{"id":2,"tags":["c"],"scores":{"y":2.5}}
{"id":3,"name":""}
{"id":4,"name":"007"}
)");
}

TEST(Hive, NamesEachFault) {
  EXPECT_THAT(Hive("1|||\n2|x\n"),
              StartsWith("000000_0:2: the row has 2 fields, but --header names 4"));
  EXPECT_THAT(Hive("1|||a:1,b\n"), StartsWith("000000_0:1: field 'scores': it is not a value"));
  EXPECT_THAT(Hive("1|\xe9||\n"), StartsWith("000000_0:1: the text is not UTF-8"));
  EXPECT_THAT(Loaded({{"a", HiveText("1|x\n")}}), HasSubstr("pass --header"));
}

TEST(Hive, ReadsAFolderOfPartsButNoPartitions) {
  const TempFolder folder = NewTempFolder();
  const Site site;
  const auto import = [&] { return ImportFiles(site.database, "t", {folder.path()}, Named()); };
  WriteFile(folder.path() / "_SUCCESS", "done");
  WriteFile(folder.path() / ".000000_0.crc", "crc");
  EXPECT_THAT(std::string(import().status().message()), HasSubstr("has no files"));

  WriteFile(folder.path() / "000002_0", "");
  WriteFile(folder.path() / "000001_0.gz", Gzip(HiveText("1|new||\n")));
  WriteFile(folder.path() / "000000_0", HiveText("1|old||\n2|b||\n"));
  EXPECT_EQ(Must(import()).duplicates, 1);
  EXPECT_EQ(site.Export(), "{\"id\":1,\"name\":\"new\"}\n{\"id\":2,\"name\":\"b\"}\n");

  ASSERT_TRUE(CreateFolders(folder.path() / "dt=1").ok());
  EXPECT_THAT(std::string(import().status().message()), HasSubstr("has the folder 'dt=1'"));
}

}  // namespace
}  // namespace rowloom::test
