#include "rowloom/view.h"

#include <sstream>

#include "support/videos.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;
using test::Played;
using test::Titled;
using test::Video;

class ViewTest : public testing::Test {
 protected:
  std::string Export(const ViewOptions& options) const {
    std::ostringstream out;
    const uint64_t rows = Must(Must(OpenView(videos_, options)).Export(out));
    EXPECT_EQ(rows, std::ranges::count(out.str(), '\n'));
    return out.str();
  }

  Database db_ = Must(Database::InMemory());
  Table<Video> videos_ = test::OpenVideos(db_);
  Column<Video> fs_ = Must(videos_.column("fs"));
  Column<Video> stats_ = Must(videos_.column("stats"));
};

TEST_F(ViewTest, AFieldWithoutPresenceIsItsDefaultOnlyWhereItsCellExists) {
  ASSERT_OK(fs_.Put(-1, Titled("舞台")));
  ASSERT_OK(fs_.Put(2, Titled("b")));
  ASSERT_OK(stats_.Put(2, Played(0)));
  ASSERT_OK(stats_.Put(3, Played(9)));
  EXPECT_EQ(Export({}), R"({"id":2,"title":"b","uname":"","plays":0}
{"id":-1,"title":"舞台","uname":""}
)");
  EXPECT_EQ(Export({.columns = {"stats", "fs"}}), R"({"id":2,"title":"b","uname":"","plays":0}
{"id":3,"plays":9}
)");
}

TEST_F(ViewTest, TwoViewsChooseBetweenVersionsOfAField) {
  ASSERT_OK(fs_.Put(1, Titled("a")));
  for (const auto& [column, value] : {std::pair("eb", 0.5F), {"eb1", 0.25F}}) {
    Video video;
    video.add_doc_embedding(value);
    ASSERT_OK(Must(videos_.column(column)).Put(1, video));
    EXPECT_THAT(Must(Must(OpenView(videos_, {.columns = {"fs", column}})).Get(1)).doc_embedding(),
                testing::ElementsAre(value));
  }
  EXPECT_TRUE(Fails(OpenView(videos_, {.columns = {"eb", "eb1"}}), StatusCode::kInvalidArgument,
                    "both hold field 'doc_embedding'"));
  EXPECT_TRUE(Fails(OpenView(videos_, {.columns = {"stat"}}), StatusCode::kNotFound, "'stats'?"));
}

TEST_F(ViewTest, AFilterHidesRowsFromEveryKindOfRead) {
  for (const RowId id : {1, 2}) ASSERT_OK(stats_.Put(id, Played(id * 10)));
  const ViewOptions options{.columns = {"stats"}, .filter = "plays > 15"};
  const View<Video> view = Must(OpenView(videos_, options));
  EXPECT_TRUE(Fails(view.Get(1), StatusCode::kNotFound, "the view's filter"));
  EXPECT_TRUE(Fails(view.GetJson(1), StatusCode::kNotFound));
  EXPECT_EQ(Must(view.GetJson(2)) + "\n", Export(options));
  int64_t plays = 0;
  ASSERT_OK(view.Scan([&](RowId, const Video& row) { plays += row.plays(); }));
  EXPECT_EQ(plays, 20);
  EXPECT_TRUE(Fails(OpenView(videos_, {.columns = {"fs"}, .filter = "plays > 15"}),
                    StatusCode::kInvalidArgument, "plays"));
}

TEST_F(ViewTest, IsSavedByName) {
  ASSERT_OK(SaveView(videos_, "popular", {.columns = {"stats"}, .filter = "plays > 15"}));
  EXPECT_TRUE(
      Fails(SaveView(videos_, "popular", {.filter = "plays >"}), StatusCode::kInvalidArgument));
  EXPECT_EQ(Must(FindView(Must(db_.OpenTable("videos")), "popular")).filter, "plays > 15");
  EXPECT_TRUE(Fails(FindView(videos_, "populer"), StatusCode::kNotFound, "'popular'?"));
}

TEST_F(ViewTest, AFailingStreamFailsTheExport) {
  ASSERT_OK(fs_.Put(1, Titled("a")));
  std::ostream broken(nullptr);
  EXPECT_TRUE(Fails(Must(OpenView(videos_)).Export(broken), StatusCode::kUnavailable));
}

}  // namespace
}  // namespace rowloom
