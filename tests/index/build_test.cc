#include <random>

#include "index/package.h"
#include "rowloom/index.h"
#include "rowloom/view.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

class BuildTest : public testing::Test {
 protected:
  // Loads rows of about 2 KB.
  void Fill(int rows) {
    std::mt19937 random(1);
    std::map<RowId, test::Video> titles;
    for (RowId id = -rows / 2; id < rows / 2; ++id) {
      std::string title;
      while (title.size() < 2000) title += Concat("w", random() % (1 + random() % 50'000), " ");
      titles[id] = test::Titled(title);
    }
    ASSERT_OK(test::Commit(test::StartLoad(database_, "fs", titles)));
  }

  absl::StatusOr<IndexReport> Build(const std::string& name, IndexOptions options = {}) {
    if (options.text.empty()) options.text = {"title"};
    return BuildIndex(*feed_, folder_.path() / name, options);
  }

  std::map<std::string, std::string> FilesOf(const std::string& name) {
    const Path version = folder_.path() / name / "v1";
    std::map<std::string, std::string> files;
    for (const std::string& file : Must(ListFolder(version))) {
      files[file] = Must(ReadFile(version / file));
    }
    return files;
  }

  TempFolder folder_ = test::NewTempFolder();
  Database database_ = Must(Database::InMemory());
  Table<test::Video> videos_ = test::OpenVideos(database_);
  std::shared_ptr<const Feed> feed_ = Must(OpenView(videos_)).feed();
};

TEST_F(BuildTest, BytesDoNotDependOnThreads) {
  Fill(8000);  // Two segments, the first of several chunks.
  for (const int threads : {1, 2, 7}) {
    const IndexReport report =
        Must(Build(Concat(threads), {.threads = threads, .segment_bytes = 13 << 20}));
    EXPECT_EQ(report.documents, 8000);
    EXPECT_EQ(report.segments, 2);
    EXPECT_TRUE(FilesOf(Concat(threads)) == FilesOf("1")) << threads << " threads";
  }
}

TEST_F(BuildTest, ShardsDivideTheRows) {
  Fill(600);
  std::multiset<RowId> ids;
  for (uint32_t i = 0; i < 3; ++i) {
    EXPECT_NEAR(Must(Build("shard", {.shard = {i, 3}})).documents, 200, 50);
    const index::Package package = Must(index::Package::Open(folder_.path() / "shard"));
    for (const RowId id : Must(package.segments.at(0)->Ids())) ids.insert(id);
  }
  EXPECT_EQ(ids.size(), 600);
  EXPECT_EQ(std::ranges::adjacent_find(ids), ids.end());
}

TEST_F(BuildTest, ReadersSeeTheOldPackageUntilTheNewOneIsWhole) {
  ASSERT_OK(Build("index"));
  Fill(10);
  int calls = 0;
  const auto look = [&](const Progress&) {
    ++calls;
    EXPECT_TRUE(Must(index::Package::Open(folder_.path() / "index")).segments.empty());
  };
  EXPECT_EQ(Must(Build("index", {.segment_bytes = 1, .progress = look})).version, 2);
  EXPECT_GT(calls, 0);
  EXPECT_EQ(Must(index::Package::Open(folder_.path() / "index")).segments.size(), 10);
}

TEST_F(BuildTest, BadOptionsAreNamedAndLeaveNothingBehind) {
  const auto refuses = [&](const IndexOptions& options, const std::string& message) {
    return Fails(BuildIndex(*feed_, folder_.path() / "index", options),
                 StatusCode::kInvalidArgument, message);
  };
  EXPECT_TRUE(refuses({}, "at least one text field"));
  EXPECT_TRUE(refuses({.text = {"titel"}}, "did you mean 'title'"));
  EXPECT_TRUE(refuses({.text = {"plays"}}, "does not hold strings"));
  EXPECT_TRUE(refuses({.text = {"title", "title"}}, "named twice"));
  EXPECT_TRUE(refuses({.text = {"title"}, .shard = {2, 2}}, "count from 0"));
  EXPECT_TRUE(refuses({.text = {"title"}, .segment_bytes = size_t{1} << 40}, "segment_bytes"));
  EXPECT_FALSE(Exists(folder_.path() / "index"));
}

TEST_F(BuildTest, AFolderOfOtherFilesIsLeftAlone) {
  test::WriteFile(folder_.path() / "notes.txt", "mine");
  EXPECT_FALSE(Build("").ok());
  EXPECT_THAT(Must(ListFolder(folder_.path())), testing::ElementsAre("notes.txt"));
}

}  // namespace
}  // namespace rowloom
