#include "attribute/formula.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "attribute/probe.h"
#include "bitmap/kernels.h"

namespace rowloom::attribute {
namespace {

using bitmap::Bitset;
using bitmap::Container;
using bitmap::kChunkBits;
using bitmap::kChunkWords;

// Lists of rows, regrouped by chunk.
class ChunkedRows {
 public:
  ChunkedRows(std::span<const std::span<const uint32_t>> lists, uint32_t rows) {
    if (lists.empty()) return;
    ends_.resize(bitmap::ChunksFor(rows) + 1);
    for (const std::span<const uint32_t> list : lists) {
      for (const uint32_t row : list) ++ends_[row / kChunkBits + 1];
    }
    // Each entry becomes the start of its chunk, and filling the chunk moves it to the end.
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    lows_.resize(ends_.back());
    for (const std::span<const uint32_t> list : lists) {
      for (const uint32_t row : list) lows_[ends_[row / kChunkBits]++] = static_cast<uint16_t>(row);
    }
  }

  std::span<const uint16_t> lows(size_t chunk) const {
    if (lows_.empty()) return {};
    const size_t start = chunk == 0 ? 0 : ends_[chunk - 1];
    return std::span(lows_).subspan(start, ends_[chunk] - start);
  }

 private:
  std::vector<uint16_t> lows_;
  std::vector<size_t> ends_;
};

// Buffers of a chunk each, handed out and taken back as a stack.
class Scratch {
 public:
  uint64_t* Push() {
    if (used_ == buffers_.size()) buffers_.push_back(Bitset::Uninitialized(kChunkBits));
    return buffers_[used_++].words().data();
  }
  size_t used() const { return used_; }
  void PopTo(size_t used) { used_ = used; }

 private:
  std::vector<Bitset> buffers_;
  size_t used_ = 0;
};

class Evaluator {
 public:
  Evaluator(const Formula& formula, uint32_t rows, Scratch& scratch) : scratch_(&scratch) {
    steps_.reserve(formula.size());
    for (const Clause& clause : formula) {
      Step& step = steps_.emplace_back(Step{&clause, ChunkedRows(clause.row_lists, rows)});
      for (const Formula& inner : clause.formulas) step.inner.emplace_back(inner, rows, scratch);
    }
    // A clause that may well be empty in a chunk goes first, where it can spare the others' work.
    std::ranges::partition(steps_, [](const Step& step) {
      const Clause& clause = *step.clause;
      return !clause.negated && clause.bitsets.empty() && clause.code_ranges.empty();
    });
  }

  // The kernel's operands for the first `words` words of a chunk, or nullopt if no row there can
  // match. They lie partly in scratch buffers, which the caller pops.
  std::optional<std::span<bitmap::Operand>> Prepare(size_t chunk, size_t words) {
    operands_.clear();
    for (Step& step : steps_) {
      const size_t before = operands_.size();
      AddSources(step, chunk, words);
      if (operands_.size() > before) {
        operands_.back().ends_clause = true;
        operands_.back().negated = step.clause->negated;
      } else if (!step.clause->negated) {
        return std::nullopt;
      }
    }
    return operands_;
  }

 private:
  struct Step {
    const Clause* clause;
    ChunkedRows listed;
    std::vector<Evaluator> inner;
  };

  void Add(const char* bits) { operands_.push_back({.bits = bits, .ends_clause = false}); }

  void AddSources(Step& step, size_t chunk, size_t words) {
    const Clause& clause = *step.clause;
    for (const uint64_t* bits : clause.bitsets) Add(bitmap::BytesOf(bits + chunk * kChunkWords));

    // Sparse sources set their bits in a buffer that another source filled, if there is one.
    uint64_t* buffer = nullptr;
    for (const CodeRange& range : clause.code_ranges) {
      const size_t width = range.column->slice_width();
      buffer = scratch_->Push();
      bitmap::SelectCodes(
          range.column->slices().data() + chunk * kChunkWords * width, width, range.low, range.high,
          (words + bitmap::kSliceGroupWords - 1) / bitmap::kSliceGroupWords, buffer);
      Add(bitmap::BytesOf(buffer));
    }
    for (Evaluator& inner : step.inner) {
      uint64_t* result = scratch_->Push();
      const size_t mark = scratch_->used();
      const auto operands = inner.Prepare(chunk, words);
      const bool found = operands && bitmap::Intersect(*operands, words, result) > 0;
      scratch_->PopTo(found ? mark : mark - 1);
      if (found) Add(bitmap::BytesOf(buffer = result));
    }
    const auto sparse = [&] {
      if (buffer == nullptr) {
        buffer = scratch_->Push();
        std::fill_n(buffer, words, 0);
        Add(bitmap::BytesOf(buffer));
      }
      return buffer;
    };
    for (const bitmap::Roaring* bitmap : clause.bitmaps) {
      const Container container = bitmap->container(chunk);
      if (container.kind == Container::Kind::kBitset) {
        Add(container.data);
      } else if (!container.empty()) {
        container.AddTo(sparse());
      }
    }
    if (const std::span<const uint16_t> lows = step.listed.lows(chunk); !lows.empty()) {
      bitmap::SetBits(AsBytes(lows), sparse());
    }
  }

  Scratch* scratch_;
  std::vector<Step> steps_;
  std::vector<bitmap::Operand> operands_;
};

}  // namespace

uint64_t Evaluate(const Formula& formula, uint32_t rows, uint64_t* out) {
  if (const std::optional<std::vector<uint32_t>> few = ProbeFewRows(formula, rows)) {
    if (out != nullptr) {
      std::fill_n(out, bitmap::WordsFor(rows), 0);
      for (const uint32_t row : *few) out[row / 64] |= uint64_t{1} << (row % 64);
    }
    return few->size();
  }
  Scratch scratch;
  Evaluator evaluator(formula, rows, scratch);
  uint64_t count = 0;
  for (size_t chunk = 0; chunk < bitmap::ChunksFor(rows); ++chunk) {
    const size_t bits = std::min(kChunkBits, rows - chunk * kChunkBits);
    const size_t words = bitmap::WordsFor(bits);
    uint64_t* result = out == nullptr ? nullptr : out + chunk * kChunkWords;
    scratch.PopTo(0);
    const auto operands = evaluator.Prepare(chunk, words);
    if (!operands) {
      if (result != nullptr) std::fill_n(result, words, 0);
      continue;
    }
    if (bits % 64 != 0 && result == nullptr) result = scratch.Push();
    count += bitmap::Intersect(*operands, words, result);
    // A negation also sets the bits past the last row.
    if (bits % 64 != 0) {
      count -= std::popcount(result[words - 1] >> (bits % 64));
      result[words - 1] &= bitmap::LowBits(bits % 64);
    }
  }
  return count;
}

}  // namespace rowloom::attribute
