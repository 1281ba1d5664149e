// The command's side of the socket.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/terminal.h"

namespace rowloom::cli {

// Has the host of the database in `folder` run a command line, lends it the terminal meanwhile, and
// returns the exit code. NotFound, with nothing done, if no host listens there.
absl::StatusOr<int> RunInHost(const std::string& folder, const std::vector<std::string>& words,
                              Terminal& terminal);

}  // namespace rowloom::cli
