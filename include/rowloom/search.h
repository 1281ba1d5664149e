// Searching a package, alone or kept in step with its table.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/feed.h"
#include "rowloom/index.h"
#include "rowloom/position.h"

namespace rowloom {

namespace search {
class Engine;
}  // namespace search

// How many of a query's clauses without `+` or `-` a document must match.
enum class Match {
  kAny,  // One; or none, if the query has a `+` clause.
  kAll,
};

struct SearchRequest {
  // a b, +a, -a, "a b", "a b"~2, title:a, a^2, pre*
  std::string query;
  // A rule over the filterable fields that hits must match. It does not affect their scores.
  std::string filter;
  size_t top = 10;
  Match match = Match::kAny;
  // Reads the query as any text, with no operators, and ranks for recall.
  bool plain = false;
  // Waits up to `timeout` until the index shows this position, such as that of one's own write.
  std::optional<Position> at_least;
  absl::Duration timeout = absl::Seconds(30);
};

struct Hit {
  RowId id = 0;
  float score = 0;

  friend bool operator==(const Hit&, const Hit&) = default;
};

struct SearchResult {
  std::vector<Hit> hits;  // Best first; equal scores by ascending id.
  Position position;      // The state of the table that they come from.
};

// A package, as it was built. A cheap, thread-safe handle that needs no database, so any number of
// processes can search one folder. Any call returns DataLoss if it meets damaged bytes.
class Index {
 public:
  // Opens the folder's current package, and reads little of it. NotFound if there is none.
  static absl::StatusOr<Index> Open(const std::filesystem::path& folder);

  const IndexInfo& info() const;
  // The state of the table that searches see now, and its number of documents.
  Position position() const;
  uint64_t size() const;

  // InvalidArgument, with the place, for a malformed query or filter. FailedPrecondition if
  // `at_least` is ahead of an index that follows no feed.
  absl::StatusOr<SearchResult> Search(const SearchRequest& request) const;
  // The number of matching documents. Ignores `top`.
  absl::StatusOr<uint64_t> Count(const SearchRequest& request) const;

  // A document's stored wire bytes, which parse as the table's message. NotFound if it is absent.
  absl::StatusOr<std::string> Fetch(RowId id) const;

 protected:
  explicit Index(std::shared_ptr<search::Engine> engine);

  search::Engine& engine() const { return *engine_; }

 private:
  std::shared_ptr<search::Engine> engine_;
};

struct LiveOptions {
  // Follow on a thread of the index's own. Otherwise only CatchUp, WaitFor and `at_least` move it.
  bool background = true;
};

// A package plus every later change, held in memory. It answers exactly as a package built now
// would: the same ids, order and scores. Searches never wait for writers. It follows the feed
// until its last copy is gone.
class LiveIndex : public Index {
 public:
  // Returns once the index has caught up. FailedPrecondition if the package is of another table,
  // view or history, or if a field that it holds has changed type.
  static absl::StatusOr<LiveIndex> Open(const std::filesystem::path& folder,
                                        std::shared_ptr<const Feed> feed,
                                        const LiveOptions& options = {});

  // As FeedRunner's.
  absl::Status CatchUp() const;
  absl::Status WaitFor(Position position, absl::Duration timeout = absl::Seconds(30)) const;
  FollowerState state() const;

 private:
  explicit LiveIndex(std::shared_ptr<search::Engine> engine) : Index(std::move(engine)) {}
};

}  // namespace rowloom
