#include <algorithm>

#include "catalog/fixture.h"
#include "rowloom/search.h"

namespace rowloom::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

// No four letters of it repeat, so compression leaves it whole.
constexpr const char* kSecret = "qzjxkvwpfmbygh";

class EraseTest : public CatalogTest {
 protected:
  EraseTest() {
    Populate();
    Put(database(), Concat(R"({"id":7,"plays":700,"title":")", kSecret, "\"}"));
    // Two versions of the package, and a tag's values, all have it.
    for (const char* analyzer : {"english", "standard"}) {
      Must(ApplyText(
          Concat(kVideos, "index { folder: 'idx' text: 'title' analyzer: '", analyzer, "' } }")));
    }
    Must(CrowdsOf(database()).Save("live", "plays > 100 AND title != ''", {.live = true}));
  }

  bool HoldsSecret(const std::string& folder) const {
    return std::ranges::any_of(FilesUnder(At(folder)), [](const Path& file) {
      return ReadFile(file).value_or("").find(kSecret) != std::string::npos;
    });
  }

  static absl::StatusOr<EraseReport> EraseSeven(const Database& database) {
    return Erase(Must(database.OpenTable("videos")), std::vector<RowId>{7});
  }
};

TEST_F(EraseTest, ReachesTheStorePackagesAndLiveCrowds) {
  ASSERT_OK(Checkpoint(database(), At("earlier")));
  ASSERT_TRUE(HoldsSecret("db") && HoldsSecret("idx"));
  const EraseReport report = Must(EraseSeven(database()));
  EXPECT_THAT(report.rebuilt, ElementsAre(std::filesystem::canonical(At("idx"))));
  EXPECT_THAT(report.unreached, Contains(HasSubstr("backups")));
  EXPECT_FALSE(HoldsSecret("db"));
  EXPECT_FALSE(HoldsSecret("idx"));
  EXPECT_TRUE(HoldsSecret("earlier"));
  EXPECT_THAT(Must(ListFolder(At("idx"))), ElementsAre("CURRENT", "rowloom.lock", "v4"));
  EXPECT_EQ(Must(Must(Index::Open(At("idx"))).Count({.query = "piano"})), 1);

  const Condition live =
      Must(Must(Membership::Open(Membership::FolderOf(At("db")))).Compile("live"));
  EXPECT_FALSE(Must(live.Matches(7)));
  EXPECT_TRUE(Must(live.Matches(1)));
  EXPECT_OK(Verify(database()));
}

TEST_F(EraseTest, ACopyLeavesTheOriginalsPackageAloneAndSaysSo) {
  ASSERT_OK(Checkpoint(database(), At("copy")));
  const EraseReport report = Must(EraseSeven(Must(Database::Open(At("copy")))));
  EXPECT_THAT(report.rebuilt, testing::IsEmpty());
  EXPECT_THAT(report.unreached, Contains(HasSubstr("idx, which was declared for the database in")));
  EXPECT_FALSE(HoldsSecret("copy"));
  EXPECT_TRUE(HoldsSecret("idx"));
  EXPECT_THAT(Export(database()), HasSubstr(kSecret));
}

TEST_F(EraseTest, APackageThatCannotBeRebuiltIsAFailure) {
  FlipByte(At("idx/v3/MANIFEST"), 0);
  EXPECT_TRUE(
      Fails(EraseSeven(database()), absl::StatusCode::kDataLoss, "but not from the package"));
  EXPECT_FALSE(HoldsSecret("db"));
  ASSERT_OK(ApplyText(Concat(kVideos, "index { folder: 'idx' text: 'title' } }")));
  ASSERT_OK(EraseSeven(database()));
  EXPECT_FALSE(HoldsSecret("idx"));
}

}  // namespace
}  // namespace rowloom::test
