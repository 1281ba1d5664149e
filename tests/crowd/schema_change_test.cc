// Saved views and live crowds outlast changes to their table's columns.

#include <sstream>

#include "rowloom/crowds.h"
#include "rowloom/import.h"
#include "rowloom/maintenance.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

class SchemaChangeTest : public testing::Test {
 protected:
  Crowds OpenCrowds() const {
    return Must(Crowds::Open(Must(OpenView(Must(db_.OpenTable("videos")))), {.background = false}));
  }

  std::vector<RowId> Published() const {
    const Crowds crowds = OpenCrowds();
    EXPECT_OK(crowds.CatchUp());
    const Condition hot = Must(Must(Membership::Open(crowds.published_folder())).Compile("hot"));
    std::vector<RowId> members = {1, 2};
    std::erase_if(members, [&](RowId id) { return !Must(hot.Matches(id)); });
    return members;
  }

  Database db_ = Must(Database::InMemory());
};

TEST_F(SchemaChangeTest, AnAdoptionKeepsThemGoing) {
  std::istringstream rows("id,plays,title\n1,50,a\n2,5,b\n");
  ASSERT_OK(ImportStream(db_, "videos", rows));
  ASSERT_OK(OpenCrowds().Save("hot", "plays > 40", {.live = true}));
  ASSERT_OK(SaveView(Must(db_.OpenTable("videos")), "top", {{"main"}, "plays > 40"}));

  const Table<Video> videos = OpenVideos(db_);
  ASSERT_OK(videos.Put(2, Played(99)));
  EXPECT_THAT(Published(), ElementsAre(1, 2));
  EXPECT_EQ(Must(Must(OpenView(videos, Must(FindView(videos, "top")))).Get(1)).ShortDebugString(),
            R"(id: 1 title: "a" plays: 50)");
  EXPECT_TRUE(Fails(DropColumn(videos, "stats"), StatusCode::kFailedPrecondition, "view 'top'"));
}

TEST_F(SchemaChangeTest, ADropSparesThoseThatDoNotReadTheColumn) {
  const Table<Video> videos = OpenVideos(db_);
  ASSERT_OK(videos.Put(1, Played(50)));
  ASSERT_OK(OpenCrowds().Save("hot", "plays > 40", {.live = true}));
  ASSERT_OK(SaveView(videos, "top", {.filter = "plays > 40"}));
  EXPECT_TRUE(Fails(DropColumn(videos, "stats"), StatusCode::kFailedPrecondition, "view 'top'"));

  ASSERT_OK(DropColumn(videos, "eb"));
  ASSERT_OK(videos.Put(2, Played(99)));
  EXPECT_THAT(Published(), ElementsAre(1, 2));
  EXPECT_TRUE(Fails(OpenView(videos, {{"eb"}}), StatusCode::kFailedPrecondition, "was dropped"));
}

}  // namespace
}  // namespace rowloom::test
