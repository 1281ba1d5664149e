#include "base/versioned_folder.h"

#include "support/files.h"
#include "support/status.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;
using testing::ElementsAre;

class VersionedFolderTest : public testing::Test {
 protected:
  uint64_t Publish(std::string_view content, int keep = 2) {
    VersionedFolder::Draft draft = Must(folder_.StartDraft());
    test::WriteFile(draft.path() / "data", content);
    return Must(std::move(draft).Publish(keep, content));
  }

  TempFolder temp_ = test::NewTempFolder();
  VersionedFolder folder_{temp_.path() / "nested" / "folder/"};
};

TEST_F(VersionedFolderTest, PublishesInOrderAndPrunes) {
  EXPECT_TRUE(Fails(folder_.ReadState(), StatusCode::kNotFound));
  EXPECT_EQ(Publish("a"), 1);
  EXPECT_EQ(Publish("b"), 2);
  EXPECT_EQ(Publish("c"), 3);
  EXPECT_EQ(Must(folder_.ReadState()), (VersionedFolder::State{3, "c"}));
  EXPECT_THAT(Must(ListFolder(folder_.path())), ElementsAre("CURRENT", "rowloom.lock", "v2", "v3"));
}

TEST_F(VersionedFolderTest, ClearsWhatACrashOrADroppedDraftLeft) {
  Publish("a");
  test::WriteFile(Must(folder_.StartDraft()).path() / "data", "dropped");
  for (const char* name : {"draft-1", "v2"}) {
    ASSERT_OK(CreateFolders(folder_.path() / name));
    test::WriteFile(folder_.path() / name / "half", "");
  }
  EXPECT_EQ(Publish("b"), 2);
  EXPECT_THAT(Must(ListFolder(folder_.path())), ElementsAre("CURRENT", "rowloom.lock", "v1", "v2"));
  EXPECT_THAT(Must(ListFolder(folder_.VersionPath(2))), ElementsAre("data"));
}

TEST_F(VersionedFolderTest, AReaderWhoseVersionIsPrunedGetsTheNext) {
  Publish("old");
  std::string seen;
  EXPECT_OK(folder_.OpenCurrent([&](const Path& version, const VersionedFolder::State& state) {
    if (state.current == 1) Publish("new", /*keep=*/1);
    ASSIGN_OR_RETURN(seen, ReadFile(version / "data"));
    return absl::OkStatus();
  }));
  EXPECT_EQ(seen, "new");
}

TEST_F(VersionedFolderTest, RefusesAFolderOfOtherFiles) {
  test::WriteFile(temp_.path() / "v1", "a user's file");
  EXPECT_TRUE(Fails(VersionedFolder(temp_.path()).StartDraft(), StatusCode::kFailedPrecondition));
  EXPECT_THAT(Must(ListFolder(temp_.path())), ElementsAre("v1"));
}

}  // namespace
}  // namespace rowloom
