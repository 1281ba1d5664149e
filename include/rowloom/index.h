// Building a search package from a feed. rowloom/search.h searches it and keeps it up to date.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/analyzer.h"
#include "rowloom/feed.h"
#include "rowloom/position.h"
#include "rowloom/progress.h"

namespace rowloom {

// One of `count` disjoint parts of a table, chosen by a hash of the id.
struct Shard {
  uint32_t index = 0;  // Counts from 0.
  uint32_t count = 1;

  bool Holds(RowId id) const;

  friend bool operator==(const Shard&, const Shard&) = default;
};

struct IndexOptions {
  // The string or repeated string fields to search. The feed's other scalar and repeated scalar
  // fields become filterable, except repeated floating-point ones, such as embeddings.
  std::vector<std::string> text;
  Analyzer analyzer = Analyzer::kStandard;
  // 0 means one for each core. The package's bytes do not depend on it.
  int threads = 0;
  Shard shard;
  // A segment takes this many bytes of documents. A build needs about three times as much memory,
  // whatever the size of the table. Fewer, larger segments answer a little sooner.
  size_t segment_bytes = size_t{256} << 20;
  ProgressCallback progress;
};

// What a package was built from.
struct IndexInfo {
  FeedSource source;
  std::vector<std::string> text;
  std::vector<std::string> filterable;
  Analyzer analyzer = Analyzer::kStandard;
  Shard shard;
  Position position;  // Of the snapshot.
};

struct IndexReport {
  uint64_t documents = 0;
  uint64_t segments = 0;
  uint64_t bytes = 0;    // On disk.
  uint64_t version = 0;  // Of the package in its folder, counting from 1.
  Position position;
};

// Indexes a snapshot of the feed, and makes it the folder's current package in one atomic step. A
// failure or a crash leaves the previous package in place, and its readers are never disturbed.
absl::StatusOr<IndexReport> BuildIndex(const Feed& feed, const std::filesystem::path& folder,
                                       const IndexOptions& options);

}  // namespace rowloom
