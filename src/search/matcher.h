// One clause in one field of one segment. Everything here works on a block of documents at a time.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "index/cursor.h"
#include "search/bm25.h"
#include "search/phrase.h"
#include "search/query.h"

namespace rowloom::search {

// Ascending documents that may still match.
struct Candidates {
  std::span<const index::Doc> span() const { return {docs.data(), size}; }

  // Keeps those for which `keep(slot)` is true, without a branch on the answer.
  template <typename Keep>
  void KeepIf(Keep keep) {
    uint32_t kept = 0;
    for (uint32_t slot = 0, end = size; slot < end; ++slot) {
      const bool stays = keep(slot);
      docs[kept] = docs[slot];
      points[kept] = points[slot];
      kept += stays ? 1 : 0;
    }
    size = kept;
  }

  uint32_t size = 0;
  index::BlockArray<index::Doc> docs{};
  index::BlockArray<Points> points{};
};

// A flag for each slot of some Candidates.
using Marks = std::array<bool, index::kBlockSize>;

// For one thread at a time.
class Matcher {
 public:
  // `lists` are those of the clause's terms, none empty. Without `lengths`, nothing is scored. The
  // arguments must outlive the matcher.
  Matcher(const Clause& clause, std::span<const index::Postings> lists, const Bm25& bm25,
          const index::Length* lengths);

  const Clause& clause() const { return *clause_; }
  bool is_phrase() const { return terms_.size() > 1; }
  // The list of its rarest term. Its blocks are those that Read takes.
  const index::Postings& lead() const { return terms_.front()->postings(); }

  // No document scores more.
  Points max_points() const { return max_points_; }
  Points MaxPointsOfBlock(uint32_t block) const {
    return std::min(max_points_, bm25_(lead().bound(block)));
  }

  // Between two calls of Rewind, the calls below must ask about ascending documents.
  void Rewind();

  // No document from `first` to `last` scores more. 0 if none can match.
  Points MaxPointsBetween(index::Doc first, index::Doc last);

  // Replaces `out` with the block's matches that are in `allowed`, unless that is null, and that
  // score `floor` or more.
  void Read(uint32_t block, const uint64_t* allowed, Points floor, Candidates& out);

  // Marks the candidates that match, and adds to their points.
  void Find(Candidates& candidates, Marks& marks);

 private:
  void ReadPhrase(uint32_t block, const uint64_t* allowed, Points floor, Candidates& out);
  void FindPhrase(Candidates& candidates, Marks& marks);
  void ScoreBlock(uint32_t block, Candidates& out) const;

  // These narrow the documents at hand, which are `docs` and the terms' ranks, to a phrase's
  // matches. `slots` goes along.
  void Intersect(size_t first_term, Candidates& docs, index::BlockArray<uint32_t>& slots);
  void CheckPositions(Candidates& docs, index::BlockArray<uint32_t>& slots);

  const Clause* clause_;
  Bm25 bm25_;
  const index::Length* lengths_;
  Points max_points_;
  std::vector<TermCursor> cursors_;
  std::vector<TermCursor*> terms_;  // Rarest first.
  PhraseCounter phrases_;
};

// Keeps the candidates that one of the matchers finds, or that none does.
void KeepIfAny(std::span<Matcher* const> matchers, Candidates& candidates);
void KeepIfNone(std::span<Matcher* const> matchers, Candidates& candidates);

}  // namespace rowloom::search
