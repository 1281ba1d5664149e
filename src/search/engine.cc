#include "search/engine.h"

#include <algorithm>
#include <utility>

#include "attribute/plan.h"
#include "rule/rule.h"
#include "search/count.h"
#include "search/top_k.h"

namespace rowloom::search {

Engine::Engine(index::Package package) : info_(package.Info()), schema_(std::move(package.schema)) {
  State state{.position = package.position};
  AppendParts(package.segments, schema_.text.size(), state.parts);
  current_.Set(std::move(state));
}

absl::Status Engine::Follow(std::shared_ptr<const Feed> feed, const LiveOptions& options) {
  delta_.emplace(schema_, info_.shard, current_);
  ASSIGN_OR_RETURN(runner_,
                   FeedRunner::Start(std::move(feed), *delta_,
                                     {.from = info_.position, .background = options.background}));
  return absl::OkStatus();
}

absl::Status Engine::Await(Position position, absl::Duration timeout) const {
  if (runner_ != nullptr) return runner_->WaitFor(position, timeout);
  if (position.sequence <= info_.position.sequence) return absl::OkStatus();
  return FailedPrecondition("the package is at position ", info_.position.sequence,
                            ", and only a LiveIndex can reach ", position.sequence);
}

// Parses over every field, so that one that cannot be filtered is not reported as unknown.
absl::StatusOr<attribute::Plan> Engine::CompileFilter(std::string_view filter) const {
  ASSIGN_OR_RETURN(rule::Rule rule, rule::ParseFilter(filter, schema_.fields));
  for (const Field* const field : rule.fields) {
    if (std::ranges::count(schema_.text, field) > 0) {
      return InvalidArgument("the filter names ", Quoted(field->name),
                             ", which is indexed as text; ", "put +", field->name,
                             ":word in the query instead");
    }
    if (std::ranges::count(schema_.filterable, field) == 0) {
      return InvalidArgument("the filter names ", Quoted(field->name),
                             ", but an index does not filter by lists of floating-point numbers");
    }
  }
  return attribute::Plan(std::move(rule));
}

absl::StatusOr<Engine::Evaluation> Engine::Evaluate(
    const SearchRequest& request, Scored scored,
    absl::FunctionRef<absl::Status(PartQuery&)> run) const {
  ASSIGN_OR_RETURN(const std::optional<Query> query,
                   ParseQuery(request, info_.text, info_.analyzer));
  std::optional<attribute::Plan> filter;
  if (!request.filter.empty()) {
    ASSIGN_OR_RETURN(filter, CompileFilter(request.filter));
  }
  if (request.at_least.has_value()) RETURN_IF_ERROR(Await(*request.at_least, request.timeout));

  const std::shared_ptr<const State> state = current_.Get();
  if (!query.has_value()) return Evaluation{.position = state->position};
  ASSIGN_OR_RETURN(const Lookup lookup, Lookup::Run(*query, *state, info_.text.size(), scored));
  for (size_t i = 0; i < state->parts.size(); ++i) {
    ASSIGN_OR_RETURN(std::optional<PartQuery> ready, lookup.ForPart(i));
    if (!ready.has_value()) continue;
    const Part& part = state->parts[i];
    attribute::RowBits allowed;
    if (part.live() != nullptr) allowed = part.live()->words();
    bitmap::Bitset passing;
    if (filter.has_value()) {
      ASSIGN_OR_RETURN(passing, filter->Select(part.segment().attributes(), allowed));
      allowed = passing.words();
    }
    ready->allowed = allowed.data();
    RETURN_IF_ERROR(run(*ready));
  }
  return Evaluation{state->position, lookup.points_per_score()};
}

absl::StatusOr<SearchResult> Engine::Search(const SearchRequest& request) const {
  TopHits top(request.top);
  ASSIGN_OR_RETURN(const Evaluation done, Evaluate(request, Scored::kYes, [&](PartQuery& query) {
                     return request.top == 0 ? absl::OkStatus() : CollectTop(query, top);
                   }));
  const std::vector<TopHits::Entry> best = std::move(top).Take();
  SearchResult result{.position = done.position};
  result.hits.reserve(best.size());
  for (const auto& [points, id] : best) {
    result.hits.push_back({id, static_cast<float>(points / done.points_per_score)});
  }
  return result;
}

absl::StatusOr<uint64_t> Engine::Count(const SearchRequest& request) const {
  uint64_t count = 0;
  RETURN_IF_ERROR(Evaluate(request, Scored::kNo, [&](PartQuery& query) {
                    count += CountMatches(query);
                    return absl::OkStatus();
                  }).status());
  return count;
}

}  // namespace rowloom::search
