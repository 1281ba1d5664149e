// Looks a query's terms up in every part of an index, and weighs them.

#pragma once

#include <cstdint>
#include <forward_list>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "search/bm25.h"
#include "search/matcher.h"
#include "search/query.h"
#include "search/state.h"

namespace rowloom::search {

// Matchers of which a document needs one.
using Group = std::vector<Matcher*>;

// A query, ready to run on one part. It has only the matchers that may find something there.
struct PartQuery {
  const index::Segment* segment = nullptr;
  const uint64_t* allowed = nullptr;  // Live, and passing the filter. Null means every document.
  // A match has one matcher of each group, and none of `excluded`. The group that has the fewest
  // postings comes first. With no groups, every document matches.
  std::vector<Group> groups;
  Group excluded;
  Group optional;  // They only add to a match's score.
  std::vector<Matcher> matchers;
};

enum class Scored : bool { kNo, kYes };

// The query and the state must outlive it.
class Lookup {
 public:
  static absl::StatusOr<Lookup> Run(const Query& query, const State& state, size_t text_fields,
                                    Scored scored);

  // Nullopt if nothing in the part can match. This object must outlive the result.
  absl::StatusOr<std::optional<PartQuery>> ForPart(size_t part) const;

  double points_per_score() const { return points_per_score_; }

 private:
  // A clause in one field.
  struct Leaf {
    const Clause* clause;
    size_t field;
    size_t first_list;
    Bm25 bm25;
  };

  Lookup(const Query& query, const State& state, Scored scored)
      : query_(&query), state_(&state), scored_(scored) {}

  absl::Status AddLeaf(const Clause& clause, size_t field);
  absl::StatusOr<index::Postings> FindTerm(const index::Segment& segment, const Leaf& leaf,
                                           const Term& term);
  std::span<const index::Postings> ListsOf(const Leaf& leaf, size_t part) const;
  double WeightOf(const Leaf& leaf, const index::FieldTotals& totals) const;
  void Weigh(size_t text_fields);

  const Query* query_;
  const State* state_;
  Scored scored_;
  std::vector<Leaf> leaves_;               // In the order of the clauses.
  std::vector<index::Postings> lists_;     // By leaf, then by part, then by term.
  std::forward_list<std::string> merged_;  // The bytes of prefixes' lists.
  double points_per_score_ = 1;
};

}  // namespace rowloom::search
