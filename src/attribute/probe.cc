#include "attribute/probe.h"

#include <algorithm>

#include "bitmap/kernels.h"

namespace rowloom::attribute {
namespace {

// Costs count look-ups of one bit. One takes about as long as a pass over this many rows of a
// bitset, or as setting the bits of this many values of an array.
constexpr uint64_t kPassedRowsPerLookUp = 512;
constexpr uint64_t kArrayValuesPerLookUp = 2;
constexpr uint64_t kLookUpsPerSearch = 8;

struct Costs {
  bool can_probe = true;
  uint64_t probe = 0;  // For each row that is looked up.
  uint64_t pass = 0;
};

void AddCosts(const Clause& clause, uint32_t rows, Costs& costs) {
  uint64_t bitsets = clause.bitsets.size();
  for (const CodeRange& range : clause.code_ranges) bitsets += range.column->slice_width();
  for (const bitmap::Roaring* bitmap : clause.bitmaps) {
    if (bitmap->IsDense(rows)) {
      ++bitsets;
    } else {
      costs.probe += kLookUpsPerSearch;
      costs.pass += bitmap->size() / kArrayValuesPerLookUp;
    }
  }
  costs.probe += bitsets;
  costs.pass += bitsets * rows / kPassedRowsPerLookUp;
  if (!clause.row_lists.empty()) costs.can_probe = false;  // They are in no order.
  for (const Formula& formula : clause.formulas) {
    for (const Clause& inner : formula) AddCosts(inner, rows, costs);
  }
}

bool Has(const Clause& clause, uint32_t row) {
  bool found = false;
  for (const uint64_t* bits : clause.bitsets) found |= (bits[row / 64] >> (row % 64) & 1) != 0;
  for (const bitmap::Roaring* bitmap : clause.bitmaps) found |= bitmap->Contains(row);
  for (const auto& [column, low, high] : clause.code_ranges) {
    const uint8_t code = bitmap::CodeAt(column->slices().data(), column->slice_width(), row);
    found |= low <= code && code <= high;
  }
  for (const Formula& formula : clause.formulas) {
    found |= std::ranges::all_of(formula, [&](const Clause& inner) { return Has(inner, row); });
  }
  return found != clause.negated;
}

// Has no branch on the answer, which no processor could predict.
template <typename Keep>
void Filter(std::vector<uint32_t>& rows, Keep keep) {
  size_t kept = 0;
  for (const uint32_t row : rows) {
    rows[kept] = row;
    kept += keep(row) ? 1 : 0;
  }
  rows.resize(kept);
}

bool HasOnlyBitmapsAndLists(const Clause& clause) {
  return clause.bitsets.empty() && clause.code_ranges.empty() && clause.formulas.empty();
}

}  // namespace

std::optional<std::vector<uint32_t>> ProbeFewRows(const Formula& formula, uint32_t rows) {
  const auto listing = std::ranges::find_if(formula, [](const Clause& clause) {
    return !clause.negated && clause.bitmaps.empty() && HasOnlyBitmapsAndLists(clause);
  });
  if (listing == formula.end()) return std::nullopt;
  uint64_t listed = 0;
  for (const std::span<const uint32_t> list : listing->row_lists) listed += list.size();

  // The rows of one value are ascending as a rule. Those of several must be sorted in the end.
  const bool is_one_run = listing->row_lists.size() == 1 && listed <= rows / kPassedRowsPerLookUp &&
                          std::ranges::is_sorted(listing->row_lists.front());
  Costs costs{.probe = is_one_run ? 1 : 2 * kLookUpsPerSearch,
              .pass = 2 * rows / kPassedRowsPerLookUp + 2 * listed};
  for (const Clause& clause : formula) {
    if (&clause != &*listing) AddCosts(clause, rows, costs);
  }
  if (!costs.can_probe || listed * costs.probe > costs.pass) return std::nullopt;

  std::vector<uint32_t> found;
  for (const std::span<const uint32_t> list : listing->row_lists) {
    found.insert(found.end(), list.begin(), list.end());
  }
  for (const Clause& clause : formula) {
    if (&clause == &*listing) continue;
    if (clause.bitmaps.size() == 1 && HasOnlyBitmapsAndLists(clause)) {
      const bitmap::Roaring& only = *clause.bitmaps.front();
      Filter(found, [&only, negated = clause.negated](uint32_t row) {
        return only.Contains(row) != negated;
      });
    } else {
      Filter(found, [&](uint32_t row) { return Has(clause, row); });
    }
  }
  if (!is_one_run) std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace rowloom::attribute
