// Checkpoints, backups, restores, and the verification of each.

#include <atomic>
#include <thread>

#include "catalog/fixture.h"
#include "rowloom/index.h"

namespace rowloom::test {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using testing::ElementsAre;

class CopyTest : public CatalogTest {
 protected:
  CopyTest() { Populate(); }

  // Flips bytes of a file one at a time, each of which a verification of `root` must notice.
  static void ExpectFlipsAreFound(const Path& root, const Path& file, uint64_t stride) {
    for (uint64_t offset = 0; offset < fs::file_size(file); offset += stride) {
      FlipByte(file, offset);
      EXPECT_TRUE(Fails(Verify(root), StatusCode::kDataLoss)) << file << " at " << offset;
      FlipByte(file, offset);
    }
  }
};

TEST_F(CopyTest, CopiesHoldEverythingAndGoTheirOwnWay) {
  const std::string rows = Export(database());
  ASSERT_OK(Must(database().OpenTable("videos")).OpenChanges({.consumer = "mail"}));
  const Position position = database().position();
  EXPECT_EQ(Must(Checkpoint(database(), At("linked"))).position, position);
  EXPECT_EQ(Must(Backup(database(), At("new/backup/"))).position, position);
  for (const Path& file : FilesUnder(At("new/backup"))) EXPECT_EQ(fs::hard_link_count(file), 1);
  EXPECT_FALSE(Database::Open(At("new/backup")).ok());
  EXPECT_EQ(Must(Restore(At("new/backup"), At("restored"))).position, position);

  Put(database(), R"({"id":4,"plays":1000})");
  ASSERT_OK(CrowdsOf(database()).Save("popular", "plays > 100"));
  for (const char* name : {"linked", "restored"}) {
    const Database copy = Must(Database::Open(At(name), {.create_if_missing = false}));
    EXPECT_EQ(Must(Verify(copy)).position, position);
    EXPECT_EQ(Export(copy), rows);
    EXPECT_THAT(Members(copy, "popular"), ElementsAre(1, 3));
    EXPECT_EQ(Must(Must(copy.OpenTable("videos")).Consumers()).size(), 1);
    Put(copy, R"({"id":9,"plays":1000})");
    ASSERT_OK(CrowdsOf(copy).Save("popular", "plays > 600"));
    EXPECT_FALSE(Must(copy.OpenTable("videos")).Changes(database().position()).Next().ok());
  }
  EXPECT_THAT(Members(database(), "popular"), ElementsAre(1, 3, 4));
  EXPECT_OK(Verify(database()));
  EXPECT_EQ(Must(Verify(At("new/backup"))).kind, VerifyReport::Kind::kBackup);
  EXPECT_THAT(Must(ListFolder(At("db/scratch"))), testing::IsEmpty());
}

TEST_F(CopyTest, IsConsistentBesideWritersAndSaves) {
  std::atomic<bool> done = false;
  std::jthread writer([&](const std::stop_token& stop) {
    const Crowds crowds = CrowdsOf(database());
    for (RowId id = 10; !stop.stop_requested(); id += 2) {
      Put(database(), Concat("{\"id\":", id, ",\"plays\":1}\n{\"id\":", id + 1, ",\"plays\":1}"));
      EXPECT_OK(crowds.Save("pairs", "plays = 1"));
      done = true;
      done.notify_one();
    }
  });
  done.wait(false);
  for (int round = 0; round < 6; ++round) {
    const Path folder = At(Concat("copy", round));
    const Path backup = At(Concat("backup", round));
    if (round % 2 == 0) Must(Backup(database(), backup));
    const CopyReport report =
        Must(round % 2 == 0 ? Restore(backup, folder) : Checkpoint(database(), folder));
    const Database copy = Must(Database::Open(folder));
    EXPECT_EQ(Must(Verify(copy)).position, report.position);
    const uint64_t rows = Must(CrowdsOf(copy).Count("plays = 1"));
    EXPECT_EQ(rows, 2 * (report.position.sequence - 1));
    EXPECT_EQ(Must(CrowdsOf(copy).Count("crowd('pairs')")), Members(copy, "pairs").size());
  }
}

TEST_F(CopyTest, NeverOverwritesAndKeepsAPrivateDatabasePrivate) {
  fs::permissions(At("db"), fs::perms::owner_all);
  fs::create_directory(At("backup"));
  ASSERT_OK(Backup(database(), At("backup")));
  EXPECT_EQ(fs::status(At("backup")).permissions(), fs::perms::owner_all);
  for (const char* taken : {"backup", "idx", "video.proto"}) {
    EXPECT_TRUE(Fails(Backup(database(), At(taken)), StatusCode::kAlreadyExists));
    EXPECT_TRUE(Fails(Checkpoint(database(), At(taken)), StatusCode::kAlreadyExists));
  }
  EXPECT_TRUE(Fails(Restore(At("backup"), At("db")), StatusCode::kAlreadyExists));
  EXPECT_TRUE(Fails(Backup(database(), At("db/b")), StatusCode::kInvalidArgument, "outside"));
  EXPECT_TRUE(Fails(Restore(At("db"), At("x")), StatusCode::kNotFound, "no backup"));
  EXPECT_TRUE(Fails(Verify(At("nothing")), StatusCode::kNotFound, "no database, backup or"));
}

TEST_F(CopyTest, DamageIsNeitherBackedUpNorRestored) {
  ASSERT_OK(Backup(database(), At("backup")));
  const std::vector<std::string> before = Must(ListFolder(At("")));
  ASSERT_OK(RemoveAll(At("backup/files/crowds/named/popular/v1/members")));
  EXPECT_TRUE(Fails(Restore(At("backup"), At("restored")), StatusCode::kDataLoss, "is missing"));
  FlipByte(At("db/crowds/named/popular/v1/members"), 3);
  EXPECT_TRUE(Fails(Backup(database(), At("second")), StatusCode::kDataLoss));
  EXPECT_EQ(Must(ListFolder(At(""))), before);
}

TEST_F(CopyTest, VerifyFindsAFlipInABackupOrAPackage) {
  ASSERT_OK(Backup(database(), At("backup")));
  for (const Path& file : FilesUnder(At("backup"))) ExpectFlipsAreFound(At("backup"), file, 97);
  ASSERT_OK(
      ApplyText(Concat(kVideos, "index { folder: 'idx' text: 'title' analyzer: 'english' } }")));
  for (const Path& file : FilesUnder(At("idx"))) ExpectFlipsAreFound(At("idx"), file, 1);
  EXPECT_OK(Verify(At("backup")));
  EXPECT_EQ(Must(Verify(At("idx"))).kind, VerifyReport::Kind::kPackage);
}

TEST_F(CopyTest, VerifyFindsAFlipInADatabase) {
  ASSERT_OK(CrowdsOf(database()).Save("popular", "plays > 600"));
  EXPECT_TRUE(Fails(Verify(At("db")), StatusCode::kUnavailable, "is held by"));
  Close();
  for (const Path& file : FilesUnder(At("db"))) {
    const std::string name = file.filename();
    // These hold no data, and each open writes them anew.
    if (name == "rowloom.owner" || name == "IDENTITY" || name.starts_with("LOG") ||
        name.starts_with("OPTIONS")) {
      continue;
    }
    for (const uint64_t offset : {uintmax_t{0}, fs::file_size(file) / 2, fs::file_size(file) - 1}) {
      ASSERT_OK(RemoveAll(At("flipped")));
      fs::copy(At("db"), At("flipped"), fs::copy_options::recursive);
      FlipByte(At("flipped") / fs::relative(file, At("db")), offset);
      EXPECT_FALSE(Verify(At("flipped")).ok()) << file << " at " << offset;
    }
  }
  EXPECT_OK(Verify(At("db")));
  ASSERT_OK(RemoveAll(At("db/crowds/named/popular/v2")));
  EXPECT_TRUE(Fails(Verify(At("db")), StatusCode::kDataLoss));
}

}  // namespace
}  // namespace rowloom::test
