#include "attribute/ranks.h"

#include <algorithm>

namespace rowloom::attribute {
namespace {

// `range` begins no earlier than the last of `ranks` does.
void Append(Ranks& ranks, RankRange range) {
  if (range.begin >= range.end) return;
  if (!ranks.empty() && range.begin <= ranks.back().end) {
    ranks.back().end = std::max(ranks.back().end, range.end);
  } else {
    ranks.push_back(range);
  }
}

// The ranks at which `order(rank)`, which never falls, is "equal".
template <typename Order>
RankRange EqualRange(const Column& column, Order order) {
  const auto first_where = [&](uint32_t low, bool (*reached)(std::partial_ordering)) {
    for (uint32_t high = column.ranks(); low < high;) {
      const uint32_t middle = low + (high - low) / 2;
      if (reached(order(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  };
  const uint32_t begin = first_where(0, [](std::partial_ordering o) { return std::is_gteq(o); });
  return {begin, first_where(begin, [](std::partial_ordering o) { return std::is_gt(o); })};
}

Ranks RanksLike(const rule::LikePattern& pattern, const Column& column) {
  const std::string_view prefix = pattern.prefix();
  const RankRange candidates = EqualRange(
      column, [&](uint32_t rank) { return column.key(rank).substr(0, prefix.size()) <=> prefix; });
  Ranks ranks;
  if (pattern.is_prefix_only()) {
    Append(ranks, candidates);
    return ranks;
  }
  for (uint32_t rank = candidates.begin; rank < candidates.end; ++rank) {
    if (pattern.Matches(column.key(rank))) Append(ranks, {rank, rank + 1});
  }
  return ranks;
}

}  // namespace

Ranks RanksPassing(const rule::Node& test, const Column& column) {
  using rule::Op;
  const auto equal_to = [&](size_t i) {
    return EqualRange(column, [&](uint32_t rank) {
      return rule::Compare(column.value(rank), test.constants[i]);
    });
  };
  Ranks ranks;
  switch (test.op) {
    case Op::kLike: return RanksLike(*test.pattern, column);
    case Op::kLess: Append(ranks, {0, equal_to(0).begin}); break;
    case Op::kAtMost: Append(ranks, {0, equal_to(0).end}); break;
    case Op::kGreater: Append(ranks, {equal_to(0).end, column.ranks()}); break;
    case Op::kAtLeast: Append(ranks, {equal_to(0).begin, column.ranks()}); break;
    case Op::kBetween: Append(ranks, {equal_to(0).begin, equal_to(1).end}); break;
    default:
      for (size_t i = 0; i < test.constants.size(); ++i) Append(ranks, equal_to(i));
  }
  return test.op == Op::kNotEqual ? Complement(ranks, column) : ranks;
}

Ranks Complement(const Ranks& ranks, const Column& column) {
  Ranks others;
  uint32_t begin = 0;
  for (const RankRange range : ranks) {
    Append(others, {begin, range.begin});
    begin = range.end;
  }
  Append(others, {begin, column.ranks()});
  return others;
}

Ranks Union(const Ranks& a, const Ranks& b) {
  Ranks all(a.size() + b.size());
  std::ranges::merge(a, b, all.begin(), {}, &RankRange::begin, &RankRange::begin);
  Ranks ranks;
  for (const RankRange range : all) Append(ranks, range);
  return ranks;
}

}  // namespace rowloom::attribute
