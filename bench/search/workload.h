// The documents and queries that both engines get.

#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace rowloom::bench {

enum class QueryKind { kUnion, kIntersection, kPhrase };

struct Workload {
  // Document i has the id i + 1, and a filterable number from 0 to 99.
  static int BucketOf(size_t i) { return static_cast<int>(i * 37 % 100); }

  std::vector<std::string> texts;
  std::vector<std::pair<QueryKind, std::string>> queries;
};

// The first lines of $ROWLOOM_DATA_DIR/enwiki, a document each, and search-benchmark-game's
// queries. Without that data, words drawn by Zipf's law.
Workload LoadWorkload(size_t documents);

inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

}  // namespace rowloom::bench
