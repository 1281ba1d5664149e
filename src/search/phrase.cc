#include "search/phrase.h"

#include <algorithm>
#include <limits>

#include "search/bm25.h"

namespace rowloom::search {
namespace {

bool IsAt(const Term& term, const index::Positions& positions, uint32_t position) {
  if (!term.single) return positions.Contains(position);
  return positions.Contains(index::CharacterPosition(position, true)) ||
         (!term.joined && positions.Contains(index::CharacterPosition(position, false)));
}

}  // namespace

void PhraseCounter::Count(std::span<TermCursor* const> terms, uint32_t slop,
                          std::span<float> frequencies) {
  if (slop == 0) return CountExact(terms, frequencies);
  if (places_.empty()) PrepareSloppy(terms);
  for (uint32_t slot = 0; slot < frequencies.size(); ++slot) {
    frequencies[slot] = CountSloppy(slot, slop);
  }
}

// Lists where the first term says that the phrase could start, in all the documents at once, and
// lets each other term strike starts out. Neighbouring steps do not wait for each other's loads.
void PhraseCounter::CountExact(std::span<TermCursor* const> terms, std::span<float> frequencies) {
  const TermCursor& first = *terms.front();
  const uint32_t shift = first.term->single ? 1 : 0;
  const uint32_t must_be_clear = first.term->joined ? 1 : 0;
  size_t size = 0;
  for (uint32_t slot = 0; slot < frequencies.size(); ++slot) {
    const index::Positions positions = first.postings().positions(first.ranks[slot]);
    if (starts_.size() < size + positions.size) starts_.resize(2 * (size + positions.size) + 64);
    for (uint32_t i = 0; i < positions.size; ++i) {
      const uint32_t stored = positions[i];
      starts_[size] = {slot, (stored >> shift) - first.offset};
      size += static_cast<size_t>(stored >> shift >= first.offset) & ~(stored & must_be_clear);
    }
  }
  for (const TermCursor* const term : terms.subspan(1)) {
    size_t kept = 0;
    for (const Start start : std::span(starts_).first(size)) {
      const index::Positions positions = term->postings().positions(term->ranks[start.slot]);
      starts_[kept] = start;
      kept += IsAt(*term->term, positions, start.position + term->offset) ? 1 : 0;
    }
    size = kept;
  }
  std::ranges::fill(frequencies, 0);
  for (const Start start : std::span(starts_).first(size)) {
    frequencies[start.slot] = std::min<float>(frequencies[start.slot] + 1, index::kMaxLength);
  }
}

void PhraseCounter::PrepareSloppy(std::span<TermCursor* const> terms) {
  places_.resize(terms.size());
  for (const TermCursor* const term : terms) places_[term->offset].term = term;
  for (Place& place : places_) {
    for (const Place& earlier : std::span(places_.data(), &place)) {
      if (earlier.term->term->text == place.term->term->text) place.twin = &earlier;
    }
  }
}

// Tries the starts in ascending order. For each, every term takes its first position that implies
// that start or a later one, and that an earlier copy of the term has not taken.
float PhraseCounter::CountSloppy(uint32_t slot, uint32_t slop) {
  uint32_t most = index::kMaxLength;
  for (Place& place : places_) {
    place.positions = place.term->postings().positions(place.term->ranks[slot]);
    place.next = 0;
    most = std::min(most, place.positions.size);
  }
  float frequency = 0;
  for (int64_t from = std::numeric_limits<int32_t>::min();;) {
    int64_t earliest = std::numeric_limits<int64_t>::max();
    int64_t latest = from;
    for (Place& place : places_) {
      if (place.twin != nullptr) place.next = std::max(place.next, place.twin->next + 1);
      const uint32_t shift = place.term->term->single ? 1 : 0;
      int64_t start = 0;
      for (;; ++place.next) {
        if (place.next >= place.positions.size) return std::min(frequency, CappedFrequency(most));
        start = int64_t{place.positions[place.next] >> shift} - place.term->offset;
        if (start >= from) break;
      }
      earliest = std::min(earliest, start);
      latest = std::max(latest, start);
    }
    if (latest - earliest <= slop) frequency += 1 / static_cast<float>(1 + latest - earliest);
    from = std::max(earliest + 1, latest - slop);
  }
}

}  // namespace rowloom::search
