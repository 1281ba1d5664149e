#include "cli/socket/client.h"

#include <system_error>

#include "cli/arguments.h"
#include "cli/socket/channel.h"

namespace rowloom::cli {
namespace {

// Does for the host what a verb would do here.
class Errands {
 public:
  explicit Errands(Terminal& terminal) : terminal_(terminal) {}

  absl::StatusOr<std::string> Do(const Frame& request) {
    switch (request.kind) {
      case Frame::Kind::kOutput:
        if (absl::Status written = terminal_.WriteOutput(request.payload); !written.ok()) {
          return written;
        }
        return "";
      case Frame::Kind::kError: terminal_.WriteError(request.payload); return "";
      case Frame::Kind::kOpen: return Open(request.payload);
      case Frame::Kind::kRead: return Read(request.payload);
      default: return absl::InternalError("the host asked for something unknown");
    }
  }

 private:
  absl::StatusOr<std::string> Open(const std::string& path) {
    absl::StatusOr<Input> input = terminal_.OpenInput(path);
    if (!input.ok()) return input.status();
    return inputs_.emplace_back(*std::move(input)).name;
  }

  absl::StatusOr<std::string> Read(const std::string& word) {
    const absl::StatusOr<size_t> index = ParseNumber<size_t>(word);
    if (!index.ok() || *index >= inputs_.size())
      return absl::InternalError("no such input is open");
    buffer_.resize(size_t{256} << 10);
    const absl::StatusOr<size_t> size = inputs_[*index].read(buffer_);
    if (!size.ok()) return size.status();
    return buffer_.substr(0, *size);
  }

  Terminal& terminal_;
  std::vector<Input> inputs_;
  std::string buffer_;
};

absl::Status CheckHost(const Channel& channel, const std::string& host) {
  if (!channel.PeerIsThisUser()) {
    return absl::PermissionDeniedError(host + " runs as another user; run the command as that one");
  }
  const absl::StatusOr<Frame> greeting = channel.Receive();
  if (!greeting.ok()) return absl::UnavailableError(host + " is closing or too busy; try again");
  if (greeting->payload == kRelease) return absl::OkStatus();
  return absl::FailedPreconditionError(host + " has " + greeting->payload + ", and this is " +
                                       std::string(kRelease) + "; use the host's release");
}

absl::StatusOr<int> AwaitExit(const Channel& channel, Terminal& terminal) {
  Errands errands(terminal);
  while (true) {
    const absl::StatusOr<Frame> request = channel.Receive();
    if (!request.ok()) return request.status();
    if (request->kind == Frame::Kind::kExit) return ParseNumber<int>(request->payload);
    const absl::StatusOr<std::string> result = errands.Do(*request);
    absl::Status sent =
        result.ok() ? channel.Send(Frame::Kind::kDone, *result)
                    : channel.Send(Frame::Kind::kFailed, std::string(result.status().message()));
    if (!sent.ok()) return sent;
  }
}

}  // namespace

absl::StatusOr<int> RunInHost(const std::string& folder, const std::vector<std::string>& words,
                              Terminal& terminal) {
  const std::string host = "the host of " + folder;
  absl::StatusOr<Descriptor> socket = Connect(folder);
  if (absl::IsPermissionDenied(socket.status())) {
    return absl::PermissionDeniedError(
        absl::StrCat(socket.status().message(), "; run the command as the user of ", host));
  }
  if (!socket.ok()) return socket.status();
  const Channel channel(*std::move(socket));
  if (absl::Status checked = CheckHost(channel, host); !checked.ok()) return checked;

  std::error_code error;
  const std::string base = std::filesystem::current_path(error);
  if (error) return absl::UnavailableError("cannot find the working folder: " + error.message());
  std::string run = std::string(terminal.is_interactive() ? "1" : "0") + '\0' + base + '\0';
  for (const std::string& word : words) run += word + '\0';
  if (absl::Status sent = channel.Send(Frame::Kind::kRun, run); !sent.ok()) return sent;

  absl::StatusOr<int> exit_code = AwaitExit(channel, terminal);
  if (exit_code.ok()) return exit_code;
  return absl::UnavailableError(host + " closed before the verb ended; it may have taken effect");
}

}  // namespace rowloom::cli
