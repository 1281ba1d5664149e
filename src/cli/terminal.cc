#include "cli/terminal.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace rowloom::cli {
namespace {

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = write(descriptor, bytes.data(), bytes.size());
    if (size < 0 && errno != EINTR) return false;
    if (size > 0) bytes.remove_prefix(size);
  }
  return true;
}

// Ends the process as a write to a closed pipe would.
bool OutputHasReader() {
  pollfd output{.fd = STDOUT_FILENO};
  if (poll(&output, 1, 0) <= 0) return true;
  std::raise(SIGPIPE);
  return false;
}

}  // namespace

absl::Status OwnTerminal::WriteOutput(std::string_view bytes) {
  if (bytes.empty() ? OutputHasReader() : WriteAll(STDOUT_FILENO, bytes)) return absl::OkStatus();
  return absl::UnavailableError(
      "cannot write to standard output; is its disk full, or its pipe closed?");
}

void OwnTerminal::WriteError(std::string_view bytes) { WriteAll(STDERR_FILENO, bytes); }

bool OwnTerminal::is_interactive() const { return isatty(STDERR_FILENO) != 0; }

}  // namespace rowloom::cli
