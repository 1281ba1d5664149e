// The file that `search --queries` reads.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "cli/terminal.h"

namespace rowloom::cli {

// Calls `answer` with the "query" of each JSON line as it is read, and passes over blank lines. The
// path "-" is standard input. Stops at the first error, and puts the file and line in front of it.
absl::Status ForEachQuery(Terminal& terminal, const std::string& path,
                          absl::FunctionRef<absl::Status(std::string_view query)> answer);

}  // namespace rowloom::cli
