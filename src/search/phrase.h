// Checking positions, in documents that have every term of a phrase.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "index/cursor.h"
#include "search/query.h"

namespace rowloom::search {

// One term of a clause, in one field of one segment.
struct TermCursor {
  TermCursor(const index::Postings& postings, const Term& query_term, uint32_t place)
      : cursor(postings), term(&query_term), offset(place) {}

  const index::Postings& postings() const { return cursor.postings(); }

  index::Cursor cursor;
  const Term* term;
  uint32_t offset;                    // In the phrase.
  index::BlockArray<uint32_t> ranks;  // Of its postings in the documents at hand.
};

// For one thread at a time.
class PhraseCounter {
 public:
  // Sets each document's frequency of the phrase: 0 if it has none, and never more than that of the
  // phrase's rarest term in it. The terms may come in any order; rare ones first is the fastest.
  //
  // With slop, the terms may stand apart or swap places. A match's spread is the greatest distance
  // between the starts that its terms imply. It may be `slop` at most, and the match counts as
  // 1 / (1 + spread).
  void Count(std::span<TermCursor* const> terms, uint32_t slop, std::span<float> frequencies);

 private:
  struct Start {
    uint32_t slot;
    uint32_t position;
  };

  void CountExact(std::span<TermCursor* const> terms, std::span<float> frequencies);
  void PrepareSloppy(std::span<TermCursor* const> terms);
  float CountSloppy(uint32_t slot, uint32_t slop);

  // A term of a sloppy phrase.
  struct Place {
    const TermCursor* term = nullptr;
    const Place* twin = nullptr;  // The closest earlier place of the same term.
    index::Positions positions{};
    uint32_t next = 0;  // Index of the position that it takes.
  };

  std::vector<Start> starts_;
  std::vector<Place> places_;  // In the order of the phrase.
};

}  // namespace rowloom::search
