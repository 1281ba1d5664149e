// A rule bound to one block: two-valued logic over the block's own bitmaps and slices.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "attribute/column.h"
#include "bitmap/roaring.h"

namespace rowloom::attribute {

// The rows whose slices hold a code from `low` to `high`.
struct CodeRange {
  const Column* column = nullptr;
  uint8_t low = 0;
  uint8_t high = 0;
};

struct Clause;

// The rows that are in every clause. With no clause, that is all of them.
using Formula = std::vector<Clause>;

// The rows that are in any of its sources, or if it is negated, in none.
struct Clause {
  bool negated = false;
  std::vector<const uint64_t*> bitsets;
  std::vector<const bitmap::Roaring*> bitmaps;
  std::vector<std::span<const uint32_t>> row_lists;  // In any order.
  std::vector<CodeRange> code_ranges;
  std::vector<Formula> formulas;
};

// Counts the formula's rows among the first `rows`, and stores them in `out` unless it is null.
// Works a chunk at a time, so that nothing in between leaves the processor's cache.
uint64_t Evaluate(const Formula& formula, uint32_t rows, uint64_t* out);

}  // namespace rowloom::attribute
