// Kills a writing process at arbitrary moments, and checks what the next open finds.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <random>

#include "support/files.h"
#include "support/videos.h"

namespace rowloom {
namespace {

using test::Must;
using test::Video;

constexpr int kAcknowledgements = 9;  // The child's descriptor for them.
constexpr RowId kRowsPerLoad = 50;

// Commit N writes the title "N": to row N, or, for every fifth, by a load to rows -1 to -50.
TEST(Crash, DISABLED_Child) {
  const char* folder = std::getenv("CRASH_FOLDER");
  ASSERT_NE(folder, nullptr);
  const Database db = Must(Database::Open(folder));
  const auto fs = Must(test::OpenVideos(db).column("fs"));
  for (uint64_t next = db.position().sequence + 1;; ++next) {
    const Video row = test::Titled(Concat(next));
    if (next % 5 == 0) {
      std::map<RowId, Video> rows;
      for (RowId id = -kRowsPerLoad; id < 0; ++id) rows[id] = row;
      ASSERT_OK(test::Commit(test::StartLoad(db, "fs", rows)));
    } else {
      ASSERT_OK(fs.Put(static_cast<RowId>(next), row));
    }
    ASSERT_EQ(write(kAcknowledgements, &next, sizeof(next)), sizeof(next));
  }
}

// Returns the last commit that the child acknowledged.
uint64_t RunAndKill(const Path& folder, int commits) {
  int ends[2];
  EXPECT_EQ(pipe2(ends, O_CLOEXEC), 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kAcknowledgements);
  std::string words[] = {"child", "--gtest_also_run_disabled_tests", "--gtest_brief=1",
                         "--gtest_filter=Crash.DISABLED_Child", "CRASH_FOLDER=" + folder.string()};
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  char* environment[] = {words[4].data(), nullptr};
  pid_t child = 0;
  if (posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments, environment) != 0) {
    throw std::runtime_error("cannot start the child");
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  uint64_t acknowledged = 0;
  while (read(ends[0], &acknowledged, sizeof(acknowledged)) > 0) {
    if (--commits == 0) kill(child, SIGKILL);
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  return acknowledged;
}

TEST(Crash, LosesNoAcknowledgedWriteAndSplitsNoneFromItsEvent) {
  const TempFolder folder = test::NewTempFolder();
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    const uint64_t acknowledged = RunAndKill(folder.path(), 1 + static_cast<int>(random() % 12));
    const Database db = Must(Database::Open(folder.path()));
    const auto videos = test::OpenVideos(db);
    const uint64_t head = db.position().sequence;
    ASSERT_GE(head, acknowledged);

    std::map<RowId, std::string> expected;
    for (uint64_t n = 1; n <= head; ++n) {
      if (n % 5 != 0) expected[static_cast<RowId>(n)] = Concat(n);
      for (RowId id = -kRowsPerLoad; id < 0 && n % 5 == 0; ++id) expected[id] = Concat(n);
    }
    std::map<RowId, std::string> stored;
    ASSERT_OK(videos.Scan([&](RowId id, const Video& row) { stored[id] = row.title(); }));
    ASSERT_EQ(stored, expected);
    std::map<RowId, std::string> logged;
    for (const Change& change : Must(videos.Changes().Next()).changes) {
      logged[change.id] = Concat(change.position.sequence);
    }
    ASSERT_EQ(logged, expected);
  }
}

}  // namespace
}  // namespace rowloom
