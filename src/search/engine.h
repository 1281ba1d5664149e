// What the handles Index and LiveIndex share.

#pragma once

#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "index/package.h"
#include "rowloom/search.h"
#include "search/delta.h"
#include "search/lookup.h"
#include "search/state.h"

namespace rowloom::attribute {
class Plan;
}  // namespace rowloom::attribute

namespace rowloom::search {

// Thread-safe, once Follow has returned.
class Engine {
 public:
  explicit Engine(index::Package package);

  // The package's schema must be bound to the feed's type.
  absl::Status Follow(std::shared_ptr<const Feed> feed, const LiveOptions& options);
  // Only after Follow.
  FeedRunner& runner() const { return *runner_; }

  const IndexInfo& info() const { return info_; }
  std::shared_ptr<const State> state() const { return current_.Get(); }

  absl::StatusOr<SearchResult> Search(const SearchRequest& request) const;
  absl::StatusOr<uint64_t> Count(const SearchRequest& request) const;

 private:
  struct Evaluation {
    Position position;
    double points_per_score = 1;
  };

  // Calls `run` for each part that may have a match.
  absl::StatusOr<Evaluation> Evaluate(const SearchRequest& request, Scored scored,
                                      absl::FunctionRef<absl::Status(PartQuery&)> run) const;
  absl::StatusOr<attribute::Plan> CompileFilter(std::string_view filter) const;
  absl::Status Await(Position position, absl::Duration timeout) const;

  const IndexInfo info_;
  const index::Schema schema_;
  CurrentState current_;
  std::optional<Delta> delta_;
  std::unique_ptr<FeedRunner> runner_;  // Last, so that it stops before the rest goes.
};

}  // namespace rowloom::search
