#include "search/lookup.h"

#include <algorithm>
#include <utility>

#include "search/prefix.h"

namespace rowloom::search {
namespace {

uint64_t PostingsIn(const Group& group) {
  uint64_t postings = 0;
  for (const Matcher* const matcher : group) postings += matcher->lead().size();
  return postings;
}

}  // namespace

absl::StatusOr<Lookup> Lookup::Run(const Query& query, const State& state, size_t text_fields,
                                   Scored scored) {
  Lookup lookup(query, state, scored);
  lookup.leaves_.reserve(query.size() * text_fields);
  lookup.lists_.reserve(query.size() * text_fields * state.parts.size());
  for (const Clause& clause : query) {
    for (size_t field = 0; field < text_fields; ++field) {
      if (clause.field.value_or(field) == field) RETURN_IF_ERROR(lookup.AddLeaf(clause, field));
    }
  }
  if (scored == Scored::kYes) lookup.Weigh(text_fields);
  return lookup;
}

absl::Status Lookup::AddLeaf(const Clause& clause, size_t field) {
  leaves_.push_back({.clause = &clause, .field = field, .first_list = lists_.size()});
  for (const Part& part : state_->parts) {
    for (const Term& term : clause.terms) {
      ASSIGN_OR_RETURN(lists_.emplace_back(), FindTerm(part.segment(), leaves_.back(), term));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<index::Postings> Lookup::FindTerm(const index::Segment& segment, const Leaf& leaf,
                                                 const Term& term) {
  const auto positions = static_cast<index::WithPositions>(leaf.clause->terms.size() > 1);
  if (!term.prefix.empty()) {
    return MergePrefix(segment, leaf.field, term, positions, merged_.emplace_front());
  }
  ASSIGN_OR_RETURN(const auto entry, segment.dictionary(leaf.field).Find(term.text));
  return entry.has_value() ? segment.Read(*entry, positions) : index::Postings();
}

std::span<const index::Postings> Lookup::ListsOf(const Leaf& leaf, size_t part) const {
  const size_t terms = leaf.clause->terms.size();
  return std::span(lists_).subspan(leaf.first_list + part * terms, terms);
}

// 0 if no live document has one of the terms, just as if it had never been indexed.
double Lookup::WeightOf(const Leaf& leaf, const index::FieldTotals& totals) const {
  if (leaf.clause->occur == Occur::kExcluded) return 0;
  double weight = 0;
  for (size_t term = 0; term < leaf.clause->terms.size(); ++term) {
    uint64_t with_term = 0;
    for (size_t part = 0; part < state_->parts.size(); ++part) {
      with_term += state_->parts[part].CountLive(ListsOf(leaf, part)[term]);
    }
    if (with_term == 0) return 0;
    weight += InverseFrequency(with_term, totals);
  }
  return weight * leaf.clause->boost;
}

void Lookup::Weigh(size_t text_fields) {
  std::vector<index::FieldTotals> totals(text_fields);
  for (const Part& part : state_->parts) {
    for (size_t field = 0; field < text_fields; ++field) {
      totals[field].documents += part.totals(field).documents;
      totals[field].tokens += part.totals(field).tokens;
    }
  }
  std::vector<double> weights(leaves_.size());
  double total_weight = 0;
  for (size_t i = 0; i < leaves_.size(); ++i) {
    total_weight += weights[i] = WeightOf(leaves_[i], totals[leaves_[i].field]);
  }
  points_per_score_ = PointsPerScore(total_weight);
  for (size_t i = 0; i < leaves_.size(); ++i) {
    leaves_[i].bm25 = Bm25(weights[i] * points_per_score_, totals[leaves_[i].field]);
  }
}

absl::StatusOr<std::optional<PartQuery>> Lookup::ForPart(size_t part) const {
  PartQuery ready{.segment = &state_->parts[part].segment()};
  bool has_optional = false;
  auto leaf = leaves_.begin();
  for (const Clause& clause : *query_) {
    has_optional |= clause.occur == Occur::kOptional;
    Group& group = clause.occur == Occur::kRequired   ? ready.groups.emplace_back()
                   : clause.occur == Occur::kExcluded ? ready.excluded
                                                      : ready.optional;
    for (; leaf != leaves_.end() && leaf->clause == &clause; ++leaf) {
      const std::span<const index::Postings> lists = ListsOf(*leaf, part);
      if (std::ranges::find(lists, 0, &index::Postings::size) != lists.end()) continue;
      std::span<const index::Length> lengths;
      if (scored_ == Scored::kYes && clause.occur != Occur::kExcluded) {
        ASSIGN_OR_RETURN(lengths, ready.segment->Lengths(leaf->field));
      }
      ready.matchers.reserve(leaves_.size());  // So that pointers to them stay valid.
      group.push_back(&ready.matchers.emplace_back(clause, lists, leaf->bm25, lengths.data()));
    }
  }
  if (ready.groups.empty() && has_optional)
    ready.groups.push_back(std::exchange(ready.optional, {}));
  std::ranges::sort(ready.groups, {}, PostingsIn);
  if (!ready.groups.empty() && ready.groups.front().empty()) return std::nullopt;
  return ready;
}

}  // namespace rowloom::search
