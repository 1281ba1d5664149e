#include "search/matcher.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace rowloom::search {
namespace {

using index::BlockArray;
using index::Doc;

// Past this many blocks, a range takes the bound of the whole list, which is close enough.
constexpr uint32_t kMostBlocksToBound = 6;

// Moves the chosen elements to the front. `chosen` ascends.
template <typename T>
void Pick(BlockArray<T>& values, const BlockArray<uint32_t>& chosen, uint32_t size) {
  for (uint32_t i = 0; i < size; ++i) values[i] = values[chosen[i]];
}

}  // namespace

Matcher::Matcher(const Clause& clause, std::span<const index::Postings> lists, const Bm25& bm25,
                 const index::Length* lengths)
    : clause_(&clause),
      bm25_(bm25),
      lengths_(lengths),
      max_points_(std::numeric_limits<Points>::max()) {
  cursors_.reserve(lists.size());
  terms_.reserve(lists.size());
  for (uint32_t i = 0; i < lists.size(); ++i) {
    terms_.push_back(&cursors_.emplace_back(lists[i], clause.terms[i], i));
    // A phrase occurs no more often than any of its terms.
    max_points_ = std::min(max_points_, bm25_(lists[i].bound()));
  }
  std::ranges::sort(terms_, {}, [](const TermCursor* term) { return term->postings().size(); });
}

void Matcher::Rewind() {
  for (TermCursor& term : cursors_) term.cursor.Rewind();
}

Points Matcher::MaxPointsBetween(Doc first, Doc last) {
  const index::Postings& postings = lead();
  uint32_t block = terms_.front()->cursor.SkipTo(first);
  if (block == postings.blocks()) return 0;
  const uint32_t far = block + kMostBlocksToBound;
  if (far < postings.blocks() && postings.last_doc(far - 1) < last) return max_points_;
  Points most = MaxPointsOfBlock(block);
  for (++block; block < postings.blocks() && postings.last_doc(block - 1) < last; ++block) {
    most = std::max(most, MaxPointsOfBlock(block));
  }
  return most;
}

// In two loops, so that the compiler turns the second into vector code.
void Matcher::ScoreBlock(uint32_t block, Candidates& out) const {
  BlockArray<uint32_t> frequencies;
  BlockArray<int32_t> lengths;
  const uint32_t size = index::ReadFrequencies(lead(), block, frequencies);
  for (uint32_t i = 0; i < size; ++i) lengths[i] = lengths_[out.docs[i]];
  const Bm25 bm25 = bm25_;
  for (uint32_t i = 0; i < size; ++i) {
    out.points[i] = bm25(CappedFrequency(frequencies[i]), static_cast<float>(lengths[i]));
  }
}

void Matcher::Read(uint32_t block, const uint64_t* allowed, Points floor, Candidates& out) {
  out.size = index::ReadDocs(lead(), block, out.docs);
  if (is_phrase()) return ReadPhrase(block, allowed, floor, out);
  if (lengths_ != nullptr) ScoreBlock(block, out);
  if (floor > 0) out.KeepIf([&](uint32_t slot) { return out.points[slot] >= floor; });
  if (allowed != nullptr) {
    out.KeepIf([&](uint32_t slot) { return index::BitAt(allowed, out.docs[slot]); });
  }
}

void Matcher::Find(Candidates& candidates, Marks& marks) {
  if (is_phrase()) return FindPhrase(candidates, marks);
  index::Found found;
  terms_.front()->cursor.Find(candidates.span(), found);
  for (uint32_t i = 0; i < found.size; ++i) marks[found.slots[i]] = true;
  if (lengths_ == nullptr) return;
  const index::Postings& postings = lead();
  for (uint32_t i = 0; i < found.size; ++i) {
    const uint32_t slot = found.slots[i];
    candidates.points[slot] +=
        bm25_(CappedFrequency(postings.frequency(found.ranks[i])), lengths_[candidates.docs[slot]]);
  }
}

void Matcher::ReadPhrase(uint32_t block, const uint64_t* allowed, Points floor, Candidates& out) {
  BlockArray<uint32_t> slots;
  std::iota(slots.begin(), slots.end(), 0);
  if (floor > 0 || allowed != nullptr) {
    // The rarest term's frequency bounds the phrase's.
    if (floor > 0) ScoreBlock(block, out);
    uint32_t kept = 0;
    for (uint32_t slot = 0; slot < out.size; ++slot) {
      slots[kept] = slot;
      kept += static_cast<uint32_t>(floor <= 0 || out.points[slot] >= floor) &
              (allowed == nullptr ? 1 : index::BitAt(allowed, out.docs[slot]));
    }
    Pick(out.docs, slots, out.size = kept);
  }
  for (uint32_t i = 0; i < out.size; ++i) {
    terms_.front()->ranks[i] = block * index::kBlockSize + slots[i];
  }
  Intersect(1, out, slots);
  CheckPositions(out, slots);
  if (floor > 0) out.KeepIf([&](uint32_t slot) { return out.points[slot] >= floor; });
}

void Matcher::FindPhrase(Candidates& candidates, Marks& marks) {
  Candidates matches = candidates;
  BlockArray<uint32_t> slots;
  std::iota(slots.begin(), slots.end(), 0);
  Intersect(0, matches, slots);
  CheckPositions(matches, slots);
  for (uint32_t i = 0; i < matches.size; ++i) {
    marks[slots[i]] = true;
    if (lengths_ != nullptr) candidates.points[slots[i]] += matches.points[i];
  }
}

void Matcher::Intersect(size_t first_term, Candidates& docs, BlockArray<uint32_t>& slots) {
  index::Found found;
  for (size_t t = first_term; t < terms_.size() && docs.size > 0; ++t) {
    terms_[t]->cursor.Find(docs.span(), found);
    std::copy_n(found.ranks.begin(), found.size, terms_[t]->ranks.begin());
    if (found.size == docs.size) continue;
    docs.size = found.size;
    Pick(docs.docs, found.slots, found.size);
    Pick(slots, found.slots, found.size);
    for (size_t earlier = 0; earlier < t; ++earlier) {
      Pick(terms_[earlier]->ranks, found.slots, found.size);
    }
  }
}

void Matcher::CheckPositions(Candidates& docs, BlockArray<uint32_t>& slots) {
  if (docs.size == 0) return;
  BlockArray<float> frequencies;
  phrases_.Count(terms_, clause_->slop, {frequencies.data(), docs.size});
  uint32_t kept = 0;
  for (uint32_t i = 0; i < docs.size; ++i) {
    const float frequency = frequencies[i];
    docs.docs[kept] = docs.docs[i];
    slots[kept] = slots[i];
    frequencies[kept] = frequency;
    kept += frequency > 0 ? 1 : 0;
  }
  docs.size = kept;
  if (lengths_ == nullptr) return;
  for (uint32_t i = 0; i < kept; ++i)
    docs.points[i] = bm25_(frequencies[i], lengths_[docs.docs[i]]);
}

void KeepIfAny(std::span<Matcher* const> matchers, Candidates& candidates) {
  if (candidates.size == 0) return;
  Marks marks{};
  for (Matcher* const matcher : matchers) matcher->Find(candidates, marks);
  candidates.KeepIf([&](uint32_t slot) { return marks[slot]; });
}

void KeepIfNone(std::span<Matcher* const> matchers, Candidates& candidates) {
  for (Matcher* const matcher : matchers) {
    if (candidates.size == 0) return;
    Marks marks{};
    matcher->Find(candidates, marks);
    candidates.KeepIf([&](uint32_t slot) { return !marks[slot]; });
  }
}

}  // namespace rowloom::search
