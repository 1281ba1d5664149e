// The files that the loads read. Each is written on first use, and removed at exit.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/files.h"

namespace rowloom::ingest_bench {

inline constexpr int64_t kUserCount = 1'000'000;

enum class Input {
  kUsersJson,    // Five short fields, by ascending id.
  kUsersCsv,     // The same rows.
  kUnsortedCsv,  // The same, with random 63-bit ids.
  kNextDayCsv,   // kUsersCsv with one row in a hundred changed.
  kArticles,     // English Wikipedia as JSON Lines, about 16 KB a row.
};

// The data set behind kArticles, if ROWLOOM_DATA_DIR has it.
std::optional<Path> ArticlesFolder();

absl::StatusOr<Path> FileOf(Input input);

}  // namespace rowloom::ingest_bench
