// The host's side of the socket.

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <exception>
#include <list>
#include <system_error>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"
#include "cli/program.h"
#include "cli/socket/channel.h"
#include "rowloom/commands.h"

namespace rowloom {
namespace cli {
namespace {

class RemoteTerminal : public Terminal {
 public:
  RemoteTerminal(const Channel& channel, bool is_interactive)
      : channel_(channel), is_interactive_(is_interactive) {}

  absl::Status WriteOutput(std::string_view bytes) override {
    return Write(Frame::Kind::kOutput, bytes);
  }
  void WriteError(std::string_view bytes) override {
    Write(Frame::Kind::kError, bytes).IgnoreError();
  }
  bool is_interactive() const override { return is_interactive_; }

  absl::StatusOr<Input> OpenInput(const std::string& path) override {
    const absl::StatusOr<std::string> name = Ask(Frame::Kind::kOpen, path);
    if (!name.ok()) return name.status();
    return Input{*name, Reader{this, std::to_string(inputs_++)}};
  }

 private:
  struct Reader {
    absl::StatusOr<size_t> operator()(std::span<char> buffer) {
      if (taken == bytes.size()) {
        absl::StatusOr<std::string> next = terminal->Ask(Frame::Kind::kRead, index);
        if (!next.ok()) return next.status();
        bytes = *std::move(next);
        taken = 0;
      }
      const size_t size = bytes.copy(buffer.data(), buffer.size(), taken);
      taken += size;
      return size;
    }

    const RemoteTerminal* terminal;
    std::string index;
    std::string bytes;
    size_t taken = 0;
  };

  absl::StatusOr<std::string> Ask(Frame::Kind kind, std::string_view payload) const {
    if (absl::Status sent = channel_.Send(kind, payload); !sent.ok()) return sent;
    absl::StatusOr<Frame> answer = channel_.Receive();
    if (!answer.ok()) return answer.status();
    if (answer->kind != Frame::Kind::kDone) return absl::UnavailableError(answer->payload);
    return std::move(answer->payload);
  }

  absl::Status Write(Frame::Kind kind, std::string_view bytes) const {
    absl::Status status;
    do {
      const std::string_view part = bytes.substr(0, Frame::kMostBytes);
      status = Ask(kind, part).status();
      bytes.remove_prefix(part.size());
    } while (status.ok() && !bytes.empty());
    return status;
  }

  const Channel& channel_;
  bool is_interactive_;
  size_t inputs_ = 0;
};

void RunOneCommand(const Channel& channel, const Database& database) {
  if (!channel.Send(Frame::Kind::kGreeting, kRelease).ok()) return;
  const absl::StatusOr<Frame> run = channel.Receive();
  if (!run.ok() || run->kind != Frame::Kind::kRun) return;
  const std::vector<std::string> parts = absl::StrSplit(run->payload, absl::ByChar('\0'));
  if (parts.size() < 3) return;
  RemoteTerminal terminal(channel, parts[0] == "1");
  Context context(terminal, parts[1], database);
  int exit_code = 1;
  try {
    exit_code = RunProgram({parts.begin() + 2, parts.end() - 1}, context);
  } catch (
      const std::exception& error) {  // Such as a lack of threads, which must not end the host.
    context.Tell(error.what());
  }
  channel.Send(Frame::Kind::kExit, std::to_string(exit_code)).IgnoreError();
}

// One command, and the thread that runs its verb.
class Guest {
 public:
  Guest(Channel channel, const Database& database, int wake)
      : channel_(std::move(channel)), thread_([this, &database, wake] {
          RunOneCommand(channel_, database);
          channel_.Break();
          done_ = true;
          eventfd_write(wake, 1);
        }) {}

  bool done() const { return done_; }
  void CutOff() const { channel_.Break(); }

 private:
  Channel channel_;
  std::atomic<bool> done_ = false;
  std::jthread thread_;  // Last, so that it ends before the rest goes.
};

}  // namespace
}  // namespace cli

class CommandSocket::Impl {
 public:
  explicit Impl(Database database) : database_(std::move(database)) {}

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    if (!thread_.joinable()) return;
    unlinkat(folder_.number(), cli::kSocketFile, 0);
    thread_.request_stop();
    eventfd_write(wake_.number(), 1);
    thread_.join();
    flock(folder_.number(), LOCK_UN);  // A child that is being started may share the descriptor.
  }

  absl::Status Start() {
    const std::string folder = database_.folder();
    folder_ = cli::Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder_.valid() || flock(folder_.number(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? absl::AlreadyExistsError(folder + " already serves commands")
                                  : absl::ErrnoToStatus(errno, "cannot lock " + folder);
    }
    wake_ = cli::Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!wake_.valid()) return absl::ErrnoToStatus(errno, "cannot serve commands");
    unlinkat(folder_.number(), cli::kSocketFile, 0);  // One that a crash left.
    absl::StatusOr<cli::Descriptor> listener = cli::Listen(database_.folder());
    if (!listener.ok()) return listener.status();
    listener_ = *std::move(listener);
    thread_ = std::jthread([this](const std::stop_token& stop) { Serve(stop); });
    return absl::OkStatus();
  }

 private:
  // Further commands wait in the socket's queue.
  static constexpr size_t kMostGuests = 64;
  static constexpr int kRetryMillis = 100;

  void Serve(const std::stop_token& stop) {
    std::list<cli::Guest> guests;
    for (bool starved = false; !stop.stop_requested();) {
      std::array<pollfd, 2> waits = {pollfd{wake_.number(), POLLIN, 0},
                                     pollfd{listener_.number(), POLLIN, 0}};
      const bool has_room = !starved && guests.size() < kMostGuests;
      poll(waits.data(), has_room ? 2 : 1, starved ? kRetryMillis : -1);
      eventfd_t wakes = 0;
      eventfd_read(wake_.number(), &wakes);
      guests.remove_if([](const cli::Guest& guest) { return guest.done(); });
      starved = waits[1].revents != 0 && !Admit(guests);
    }
    listener_ = cli::Descriptor();
    for (const cli::Guest& guest : guests) guest.CutOff();
  }

  // False if the process is out of descriptors or threads.
  bool Admit(std::list<cli::Guest>& guests) const {
    cli::Descriptor socket(accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket.valid()) return false;
    cli::Channel channel(std::move(socket));
    if (!channel.PeerIsThisUser()) return true;
    try {
      guests.emplace_back(std::move(channel), database_, wake_.number());
    } catch (const std::system_error&) {
      return false;
    }
    return true;
  }

  const Database database_;
  cli::Descriptor folder_;  // Locked, so that a database has one socket.
  cli::Descriptor wake_;
  cli::Descriptor listener_;
  std::jthread thread_;
};

CommandSocket::CommandSocket(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
CommandSocket::CommandSocket(CommandSocket&&) noexcept = default;
CommandSocket& CommandSocket::operator=(CommandSocket&&) noexcept = default;
CommandSocket::~CommandSocket() = default;

absl::StatusOr<CommandSocket> ServeCommands(const Database& database) {
  auto impl = std::make_unique<CommandSocket::Impl>(database);
  if (absl::Status started = impl->Start(); !started.ok()) return started;
  return CommandSocket(std::move(impl));
}

}  // namespace rowloom
