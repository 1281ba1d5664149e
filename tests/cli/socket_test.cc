// What can go wrong between the command and a host, which here is the test's own process.

#include <gmock/gmock.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>
#include <list>
#include <thread>

#include "cli/harness.h"
#include "cli/socket/channel.h"
#include "rowloom/commands.h"
#include "support/status.h"

namespace rowloom::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Socket : public CommandTest {
 protected:
  // More whole records than a pipe holds, so that once they are written the host has read some.
  static std::string ManyRecords() {
    std::string records;
    for (int id = 0; id < 100'000; ++id) records += Concat("{\"id\":", id, ",\"n\":1}\n");
    return records;
  }

  Database database_ = Must(Database::Open(folder() / "db"));
  std::optional<CommandSocket> socket_ = Must(ServeCommands(database_));
};

TEST_F(Socket, IsTheOwnersAloneAndGoesWithItsHandle) {
  const Path path = folder() / "db/rowloom.socket";
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_TRUE(Fails(ServeCommands(database_), absl::StatusCode::kAlreadyExists));
  Succeeds({"stats", "db"});
  socket_.reset();
  EXPECT_FALSE(Exists(path));
  EXPECT_THAT(FailureOf({"stats", "db"}),
              testing::AllOf(HasSubstr(Concat("held by process ", getpid())),
                             HasSubstr("rowloom::ServeCommands")));
}

TEST_F(Socket, AStaleOneIsPassedOverAndReplaced) {
  Succeeds({"import", "other", "t", "-"}, {.input = "id,n\n1,2\n"});
  Running host(folder(), {"changes", "other", "t", "--follow"});
  host.ReadLine();
  host.Kill();
  ASSERT_TRUE(Exists(folder() / "other/rowloom.socket"));
  Succeeds({"get", "other", "t", "1"});
  const CommandSocket next = Must(ServeCommands(Must(Database::Open(folder() / "other"))));
  Succeeds({"get", "other", "t", "1"});
}

TEST_F(Socket, WorksInAFolderWhosePathOutgrowsAnAddress) {
  const Path deep = folder() / std::string(200, 'd');
  const CommandSocket socket = Must(ServeCommands(Must(Database::Open(deep))));
  Succeeds({"stats", deep});
}

TEST_F(Socket, AKilledImportCommitsNothing) {
  Running import(folder(), {"import", "db", "t", "-"});
  import.Write(ManyRecords());
  import.Kill();
  // Loads of a column take turns, so this one comes after the end of that one.
  Succeeds({"import", "db", "t", "-"}, {.input = "id,n\n-1,2\n"});
  socket_.reset();
  EXPECT_EQ(database_.position().sequence, 1);
}

TEST_F(Socket, ClosingCutsOffVerbsThatWait) {
  Succeeds({"import", "db", "big", "-"}, {.input = ManyRecords()});
  Running import(folder(), {"import", "db", "t", "-"});
  import.Write(ManyRecords());
  Running stalled(folder(), {"export", "db", "big"});
  stalled.ReadLine();
  socket_.reset();
  import.CloseInput();
  EXPECT_THAT(import.ReadLine(), HasSubstr("the host of db closed before the verb ended"));
  EXPECT_EQ(import.Wait(), 1);
  EXPECT_THAT(database_.TableNames(), testing::ElementsAre("big"));
}

TEST_F(Socket, RunsSeveralAtOnce) {
  std::list<Running> imports;
  for (const char* table : {"a", "b", "c"}) {
    imports.emplace_back(folder(), std::vector<std::string>{"import", "db", table, "-"})
        .Write(ManyRecords());
  }
  for (Running& import : imports) import.CloseInput();
  for (Running& import : imports) {
    EXPECT_THAT(import.ReadLine(), HasSubstr("\"added\":100000"));
    EXPECT_EQ(import.Wait(), 0);
  }
}

TEST_F(Socket, ALinkedCopyOfItDoesNotReachTheOriginal) {
  fs::create_directory(folder() / "copy");
  fs::create_hard_link(folder() / "db/rowloom.socket", folder() / "copy/rowloom.socket");
  EXPECT_THAT(FailureOf({"import", "copy", "t", "-"}, {.input = "id,n\n1,2\n"}),
              HasSubstr("belongs to the database in"));
  EXPECT_THAT(database_.TableNames(), testing::IsEmpty());
}

TEST_F(Socket, AHostOfAnotherReleaseIsRefused) {
  socket_.reset();
  const cli::Descriptor listener = Must(cli::Listen(folder() / "db"));
  const std::jthread host([&] {
    pollfd waiting{listener.number(), POLLIN, 0};
    poll(&waiting, 1, -1);
    const cli::Channel channel(cli::Descriptor(accept(listener.number(), nullptr, nullptr)));
    EXPECT_OK(channel.Send(cli::Frame::Kind::kGreeting, "rowloom 99.0.0"));
    EXPECT_FALSE(channel.Receive().ok());
  });
  EXPECT_THAT(FailureOf({"stats", "db"}), HasSubstr("has rowloom 99.0.0, and this is rowloom 0."));
}

}  // namespace
}  // namespace rowloom::test
