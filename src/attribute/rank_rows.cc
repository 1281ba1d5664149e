#include "attribute/rank_rows.h"

#include <algorithm>
#include <utility>

namespace rowloom::attribute {
namespace {

// Rough costs, in the time that it takes to set the bit of one value of an array container.
constexpr uint64_t kRareRowCost = 4;
constexpr uint64_t kRowsPerDenseCost = 256;  // For a pass over a bitset or one slice.

uint64_t BitmapCost(const bitmap::Roaring& bitmap, uint32_t rows) {
  return bitmap.IsDense(rows) ? rows / kRowsPerDenseCost : bitmap.size();
}

// Gathers the sources of some ranks' rows, and what reading them costs.
class Sources {
 public:
  Sources(const Column& column, const Ranks& ranks, uint32_t rows) : column_(column), rows_(rows) {
    for (const RankRange range : ranks) {
      if (!AddThroughSlices(range)) AddPostings(range);
    }
  }

  uint64_t cost() const { return cost_; }
  Clause Take() && { return std::move(clause_); }

 private:
  uint64_t PostingsCost(RankRange range) const {
    uint64_t cost = kRareRowCost * column_.rare_rows(range).size();
    for (const bitmap::Roaring& bitmap : column_.bitmaps(range)) cost += BitmapCost(bitmap, rows_);
    return cost;
  }

  void AddPostings(RankRange range) {
    cost_ += PostingsCost(range);
    if (!column_.rare_rows(range).empty()) clause_.row_lists.push_back(column_.rare_rows(range));
    for (const bitmap::Roaring& bitmap : column_.bitmaps(range)) clause_.bitmaps.push_back(&bitmap);
  }

  // Takes the range's whole buckets from the slices and its two ends from the postings, if that
  // is worth it.
  bool AddThroughSlices(RankRange range) {
    const std::span<const uint32_t> starts = column_.bucket_starts();
    const auto first = std::ranges::lower_bound(starts, range.begin);
    const auto past = std::upper_bound(first, starts.end(), range.end);
    if (past - first < 2) return false;
    const auto last = past - 1;
    const uint64_t cost = (column_.slice_width() + 1) * rows_ / kRowsPerDenseCost;
    if (PostingsCost({*first, *last}) <= cost) return false;
    cost_ += cost;
    clause_.code_ranges.push_back({.column = &column_,
                                   .low = static_cast<uint8_t>(first - starts.begin() + 1),
                                   .high = static_cast<uint8_t>(last - starts.begin())});
    AddPostings({range.begin, *first});
    AddPostings({*last, range.end});
    return true;
  }

  const Column& column_;
  uint32_t rows_;
  Clause clause_;
  uint64_t cost_ = 0;
};

}  // namespace

Formula RowsPresent(const Column& column, uint32_t rows) {
  if (column.present().size() == rows) return {};
  return {Clause{.bitmaps = {&column.present()}}};
}

Formula RowsWith(const Column& column, const Ranks& ranks, uint32_t rows) {
  Sources wanted(column, ranks, rows);
  Formula formula;
  // Where a row has one value at most, it may be cheaper to take away the rows of the other ranks.
  if (!column.repeated() && wanted.cost() > rows / kRowsPerDenseCost) {
    Sources others(column, Complement(ranks, column), rows);
    Formula present = RowsPresent(column, rows);
    const uint64_t present_cost = present.empty() ? 0 : BitmapCost(column.present(), rows);
    if (others.cost() + present_cost < wanted.cost()) {
      present.push_back(std::move(others).Take());
      present.back().negated = true;
      return present;
    }
  }
  formula.push_back(std::move(wanted).Take());
  return formula;
}

}  // namespace rowloom::attribute
