#include <gmock/gmock.h>

#include "cli/harness.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;

TEST_F(CommandTest, HelpListsVerbsAndOptions) {
  EXPECT_THAT(Succeeds({"--help"}), HasSubstr("changes"));
  EXPECT_THAT(Succeeds({"get", "-h"}), HasSubstr("--columns A,B"));
  EXPECT_THAT(Succeeds({"--version"}), testing::StartsWith("rowloom 0."));
}

TEST_F(CommandTest, WrongWordsAreNamed) {
  EXPECT_THAT(FailureOf({}), HasSubstr("a verb is required; see `rowloom --help`"));
  EXPECT_THAT(FailureOf({"fetch", "db"}), HasSubstr("there is no verb 'fetch'"));
  EXPECT_THAT(FailureOf({"get", "db", "t"}), HasSubstr("ID is required; see `rowloom get --help`"));
  EXPECT_THAT(FailureOf({"export", "db", "t", "--fast"}), HasSubstr("argument '--fast'"));
  EXPECT_THAT(FailureOf({"export", "db", "t", "--view", "v", "--columns", "a"}),
              HasSubstr("excludes"));
  EXPECT_EQ(Rowloom({"fetch"}).exit_code, 2);
}

TEST_F(CommandTest, IdsAreExactOrRefused) {
  for (const std::string id : {"1.5", "6e18", "0x10", "9223372036854775808", "-x", "[1,2]"}) {
    EXPECT_THAT(FailureOf({"get", "db", "t", id}), HasSubstr("'" + id + "' is not a whole number"));
  }
}

TEST_F(CommandTest, OutputThatCannotBeWrittenIsAFailure) {
  EXPECT_THAT(FailureOf({"--help"}, {.output = "/dev/full"}), HasSubstr("standard output"));
}

}  // namespace
}  // namespace rowloom::test
