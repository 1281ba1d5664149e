// Reading an input a line at a time.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "cli/terminal.h"

namespace rowloom::cli {

// Calls `visit` with each line of a file as soon as it arrives, less its byte order mark and outer
// spaces, and passes over blank ones. Stops at the first error, and puts the file and line in front
// of one from `visit`.
absl::Status ForEachLine(Terminal& terminal, const std::string& path,
                         absl::FunctionRef<absl::Status(std::string_view line)> visit);

}  // namespace rowloom::cli
