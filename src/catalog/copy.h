#pragma once

#include "absl/status/statusor.h"
#include "base/files.h"
#include "rowloom/position.h"

namespace rowloom::catalog {

// Checks every file of a backup against its manifest, and returns the position that it holds.
absl::StatusOr<Position> VerifyBackup(const Path& backup);

}  // namespace rowloom::catalog
