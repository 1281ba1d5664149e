#include "base/strings.h"

#include <gtest/gtest.h>

#include <vector>

namespace rowloom {
namespace {

TEST(Strings, QuotedKeepsTextAndEscapesTheRest) {
  EXPECT_EQ(Quoted("舞台 a"), "'舞台 a'");
  EXPECT_EQ(Quoted("a\n\x1b[0m\xff"), R"('a\n\x1b[0m\xff')");
  EXPECT_EQ(Quoted(std::string(79, 'a') + "舞台"), "'" + std::string(79, 'a') + "舞...'");
}

TEST(Strings, SuggestNamesTheNearestOrAll) {
  const std::vector<std::string> known = {"title", "plays"};
  EXPECT_EQ(Suggest("Titel", known), "; did you mean 'title'?");
  EXPECT_EQ(Suggest("city", known), "; choose from 'title', 'plays'");
  EXPECT_EQ(Suggest("city", {}), "; there are none");
}

TEST(Strings, ValidatesUtf8) {
  EXPECT_TRUE(IsValidUtf8("plain ascii text, 舞台 and 😀"));
  for (const char* bad : {"\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "12345678\xe8\x88"}) {
    EXPECT_FALSE(IsValidUtf8(bad)) << Quoted(bad);
  }
}

}  // namespace
}  // namespace rowloom
