// Kills, power losses and failing disks, under the ledger. `./dev torture` runs these at length.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "crash/faulty_disk.h"
#include "crash/ledger.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

using Fault = FaultyDisk::Fault;

// Each starts a new database, so that checks stay quick and creation is cut off too.
constexpr int kRoundsPerDatabase = 5;

// Kills the victim that long after its start, and raises `acknowledged` to what it reported.
void RunAndKill(const Path& folder, bool synced, std::chrono::microseconds delay,
                Counts& acknowledged) {
  int ends[2];
  ASSERT_EQ(pipe2(ends, O_CLOEXEC), 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::string words[] = {CRASH_VICTIM, folder, synced ? "synced" : "unsynced"};
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t victim = 0;
  ASSERT_EQ(posix_spawn(&victim, CRASH_VICTIM, &actions, nullptr, arguments, environ), 0);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  {
    const std::jthread killer([&] {
      std::this_thread::sleep_for(delay);
      kill(victim, SIGKILL);
    });
    for (int64_t numbers[2]; read(ends[0], numbers, sizeof(numbers)) > 0;) {
      acknowledged.at(numbers[0]) = numbers[1];
    }
  }
  close(ends[0]);
  int status = 0;
  waitpid(victim, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

TEST(Crash, AKillLosesNoAcknowledgedWriteAndSplitsNoneFromItsEvent) {
  std::mt19937 random(1);
  int64_t commits = 0;
  // However slow the machine is, some kills must fall among writes.
  for (int round = 0; round < Rounds(20, 1000) || commits == 0;) {
    const TempFolder folder = NewTempFolder();
    Counts acknowledged{};
    for (const int end = round + kRoundsPerDatabase; round < end; ++round) {
      const auto delay = std::chrono::microseconds(random() % (commits == 0 ? 400'000 : 120'000));
      RunAndKill(folder.path(), round % 3 != 0, delay, acknowledged);
      if (random() % 3 == 0) continue;  // The next victim must do the recovery.
      acknowledged = CheckLedger(Must(Database::Open(folder.path())), acknowledged);
      ASSERT_FALSE(HasFailure()) << "in round " << round;
    }
    commits += CheckLedger(Must(Database::Open(folder.path())), acknowledged)[0];
  }
}

TEST(Crash, AHostMayExitWithItsDatabaseInAGlobal) {
  const TempFolder folder = NewTempFolder();
  EXPECT_EQ(std::system(Concat("'" CRASH_VICTIM "' '", folder.path().string(), "' exit").c_str()),
            0);
  CheckLedger(Must(Database::Open(folder.path())), {1, 1, 1, 1});
}

class PowerLoss : public testing::TestWithParam<Durability> {};

TEST_P(PowerLoss, KeepsWhatWasSyncedAndSplitsNoWriteFromItsEvent) {
  const DatabaseOptions options{.durability = GetParam(), .memory_bytes = kLedgerMemory};
  std::mt19937 random(2);
  for (int round = 0; round < Rounds(10, 1000);) {
    const TempFolder folder = NewTempFolder();
    FaultyDisk disk(random());
    Counts acknowledged{};
    for (const int end = round + kRoundsPerDatabase; round < end; ++round) {
      disk.FailAfter(static_cast<int>(random() % (round % 2 == 0 ? 60 : 1500)), Fault::kPowerLoss);
      if (const absl::StatusOr<Database> database = disk.Open(folder.path(), options);
          database.ok()) {
        RunLedger(*database, [&](int writer, int64_t n, const absl::Status& status) {
          // A load is durable in either mode.
          const bool durable = GetParam() == Durability::kSynced || writer == kWriters - 1;
          if (status.ok() && durable) acknowledged[writer] = n;
          return status.ok();
        });
      }
      disk.LoseUnsyncedData();
      acknowledged = CheckLedger(Must(disk.Open(folder.path(), options)), acknowledged);
      ASSERT_FALSE(HasFailure()) << "in round " << round;
    }
  }
}

TEST(PowerLossAtANewLog, LeavesNoHoleAmongUnsyncedWrites) {
  const DatabaseOptions options{.durability = Durability::kMayLoseWritesOnPowerLoss,
                                .memory_bytes = kLedgerMemory};
  for (int round = 0; round < Rounds(9, 90); ++round) {
    const TempFolder folder = NewTempFolder();
    FaultyDisk disk(round);
    const auto open = [&] { return OpenVideos(Must(disk.Open(folder.path(), options))); };
    {
      const Table<Video> videos = open();
      // The first sync is due when a write buffer fills, and RocksDB starts a new log.
      disk.FailAfter(round % 3, Fault::kSlowSyncError);
      for (RowId id = 0; videos.Put(id, Titled(std::string(1000, 'x'))).ok();) ++id;
      disk.FailAfter(0, Fault::kPowerLoss);
    }
    disk.LoseUnsyncedData();
    RowId next = 0;
    ASSERT_OK(open().Scan([&](RowId id, const Video& /*row*/) { return id == next++; }));
    ASSERT_EQ(open().database().position().sequence, next) << "in round " << round;
  }
}

INSTANTIATE_TEST_SUITE_P(Modes, PowerLoss,
                         testing::Values(Durability::kSynced,
                                         Durability::kMayLoseWritesOnPowerLoss));

size_t CountEntries(const Database& database, const Snapshot& snapshot) {
  size_t rows = 0;
  const auto count = [&](RowId, std::string_view) { return ++rows > 0; };
  EXPECT_OK(Must(database.OpenTable("entries")).ScanBytes(count, {snapshot}));
  return rows;
}

class DiskFault : public testing::TestWithParam<Fault> {};

TEST_P(DiskFault, FailsWritesKeepsReadsAndLetsWritesResume) {
  const DatabaseOptions options{.memory_bytes = kLedgerMemory};
  std::mt19937 random(3);
  for (int round = 0; round < Rounds(5, 200);) {
    const TempFolder folder = NewTempFolder();
    FaultyDisk disk(random());
    Counts acknowledged{};
    std::optional<Database> database = Must(disk.Open(folder.path(), options));
    CheckLedger(*database, acknowledged);
    for (const int end = round + kRoundsPerDatabase; round < end; ++round) {
      disk.FailAfter(static_cast<int>(random() % (round % 2 == 0 ? 3 : 600)), GetParam());
      Counts failures{};
      RunLedger(*database, [&](int writer, int64_t n, const absl::Status& status) {
        if (status.ok()) acknowledged[writer] = n;
        EXPECT_TRUE(status.ok() || absl::IsUnavailable(status) || absl::IsResourceExhausted(status))
            << status;
        return status.ok() || ++failures[writer] < 3;
      });
      CheckLedger(*database, acknowledged);
      if (GetParam() == Fault::kFull && random() % 3 == 0) {
        database.reset();
        database = Must(disk.Open(folder.path(), options));
        CheckLedger(*database, acknowledged);
      }

      std::optional<Snapshot> earlier = database->snapshot();
      const size_t earlier_rows = CountEntries(*database, *earlier);
      disk.Mend();
      RunLedger(*database, [&](int writer, int64_t n, const absl::Status& status) {
        EXPECT_OK(status);
        if (status.ok()) acknowledged[writer] = n;
        return status.ok() && n % 4 != 0;
      });
      EXPECT_EQ(CountEntries(*database, *earlier), earlier_rows);
      earlier.reset();
      if (random() % 2 == 0) {
        disk.FailAfter(0, Fault::kPowerLoss);
        database.reset();
        disk.LoseUnsyncedData();
        database = Must(disk.Open(folder.path(), options));
      }
      EXPECT_EQ(CheckLedger(*database, acknowledged), acknowledged);
      ASSERT_FALSE(HasFailure()) << "in round " << round;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Faults, DiskFault,
                         testing::Values(Fault::kFull, Fault::kIoError, Fault::kSyncError));

}  // namespace
}  // namespace rowloom::test
