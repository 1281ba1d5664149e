// A database's statistics, as the command prints them.

#pragma once

#include "cli/output.h"
#include "rowloom/stats.h"

namespace rowloom::cli {

JsonObject ToJson(const ConsumerInfo& consumer);
JsonObject ToJson(const DatabaseStats& stats);

}  // namespace rowloom::cli
