#include <algorithm>
#include <random>

#include "ingest/fixture.h"

namespace rowloom::test {
namespace {

using testing::HasSubstr;

class Rejects : public testing::Test {
 protected:
  std::string Refusal(const Files& files) const {
    return std::string(site_.Import(files, options_).status().message());
  }
  std::string Rejected() const { return Must(ReadFile(options_.reject_file)); }

  TempFolder folder_ = NewTempFolder();
  ImportOptions options_{.reject_file = folder_.path() / "bad.jsonl"};
  Site site_;
};

TEST_F(Rejects, HoldEachBadRecordWithItsPlaceAndReason) {
  const Files files = {{"a.csv", "id,a\n1,x\n2\nx,\"y\nz\"\n4,\xe9\n5,w\n"}};
  const ImportReport report = Must(site_.Import(files, options_));
  EXPECT_EQ(report.rejected, 3);
  EXPECT_EQ(site_.Export(), "{\"id\":1,\"a\":\"x\"}\n{\"id\":5,\"a\":\"w\"}\n");
  EXPECT_THAT(Rejected(),
              testing::StartsWith(R"({"file":"a.csv","line":3,"reason":"the row ends before)"));
  EXPECT_THAT(Rejected(), HasSubstr(R"("line":4,"reason":"field 'id': 'x' is not an id)"));
  EXPECT_THAT(Rejected(), HasSubstr(R"("record":"x,\"y\nz\""})"));
  EXPECT_THAT(Rejected(), HasSubstr(R"("record_base64":"NCzp"})"));
  EXPECT_THAT(Refusal(files), HasSubstr("bad.jsonl exists"));
}

TEST_F(Rejects, LeaveTheRowsThatTheGoodRecordsAloneGive) {
  const std::vector<std::string> bad = {
      R"({"id":"x","o":{"l":[[1]]},"n":null})", R"j({"o":{"l":[[1]],"(list)":1},"id":1})j",
      R"({"id":1,"n":null,"o":{"l":[[1,null]]}})", R"({"id":1,"n":1,"n":2})", R"({"id":)"};
  std::mt19937 random(1);
  std::string good;
  std::string mixed;
  for (int id = 1; id <= 500; ++id) {
    mixed += bad[random() % bad.size()] + "\n";
    const std::string row = Concat("{\"id\":", id, R"(,"o":{"l":[[2]]},"n":)", id, "}\n");
    good += row;
    mixed += row;
  }
  Must(site_.Import({{"first", good.substr(0, good.find('\n'))}}));
  EXPECT_EQ(Must(site_.Import({{"a", mixed}}, options_, {.chunk_bytes = 300})).rejected, 500);
  EXPECT_EQ(site_.Export(), good);
  EXPECT_EQ(std::ranges::count(Rejected(), '\n'), 500);
}

TEST_F(Rejects, TakeEveryRecordWithAnUnknownField) {
  Must(site_.database.OpenTable(
      "t", Must(RecordType::FromProto(
               "syntax = 'proto3'; message Row { int64 id = 1; string a = 2; }", "Row"))));
  const std::string rows = R"([{"id":1,"b":1},{"id":2,"b":1},{"id":3,"a":"x"}])";
  EXPECT_EQ(Must(site_.Import({{"a", rows}}, options_)).rejected, 2);
  EXPECT_EQ(site_.Export(), "{\"id\":3,\"a\":\"x\"}\n");
}

TEST_F(Rejects, KeepTheirRowNumbers) {
  options_.row_numbers = true;
  options_.csv.header = {"a", "b"};
  Must(site_.Import({{"a", "x\001y\nshort\nz\001\\N\n"}}, options_));
  EXPECT_EQ(site_.Export(), "{\"id\":1,\"a\":\"x\",\"b\":\"y\"}\n{\"id\":3,\"a\":\"z\"}\n");
}

TEST_F(Rejects, NeverDeleteARowOrStandForTheWholeInput) {
  const std::string rows = "id,a\n1,1\n2,2\n3,3\n4,4\n5,5\n6,";
  Must(site_.Import({{"a.csv", rows + "6"}}, options_));
  EXPECT_FALSE(Exists(options_.reject_file));
  const std::string before = site_.Export();
  EXPECT_THAT(Refusal({{"a.csv", "key,a\n1,1\n"}}), HasSubstr("every record is bad"));

  options_.reject_file += "2";
  options_.load.mode = LoadMode::kReplace;
  EXPECT_THAT(Refusal({{"a.csv", rows + "six"}}), HasSubstr("would delete"));
  EXPECT_EQ(site_.Export(), before);
  options_.reject_file += "3";
  options_.load.force = true;
  EXPECT_EQ(Must(site_.Import({{"a.csv", rows + "six"}}, options_)).deleted, 1);
}

}  // namespace
}  // namespace rowloom::test
