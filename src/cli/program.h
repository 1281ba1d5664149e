// The rowloom command, as a function.

#pragma once

#include <string>
#include <vector>

#include "cli/context.h"

namespace rowloom::cli {

// Runs the verb that the words name, and returns the exit code. See Command::Main.
int RunProgram(const std::vector<std::string>& words, Context& context);

}  // namespace rowloom::cli
