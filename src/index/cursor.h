// Reading postings a block at a time, with vector instructions chosen at run time.

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "index/postings.h"

namespace rowloom::index {

// One value for each posting of a block, and room for a decoder to finish its last vector.
template <typename T>
using BlockArray = std::array<T, kBlockSize + kDeltaStride>;

// Each returns the size of the block.
uint32_t ReadDocs(const Postings& postings, uint32_t block, BlockArray<Doc>& docs);
uint32_t ReadFrequencies(const Postings& postings, uint32_t block,
                         BlockArray<uint32_t>& frequencies);

// The number of bits that are set in both. `a` is as long as `b`.
uint32_t CountCommonBits(const uint64_t* a, std::span<const uint64_t> b);

// Which of some candidates a list has.
struct Found {
  uint32_t size = 0;
  BlockArray<uint32_t> slots;  // Indexes into the candidates, ascending.
  BlockArray<uint32_t> ranks;
};

// Looks documents up in a list. They must ascend from call to call, until Rewind.
class Cursor {
 public:
  explicit Cursor(const Postings& postings) : postings_(&postings) {}

  const Postings& postings() const { return *postings_; }
  void Rewind() { state_.block = 0; }

  // Moves to the first block that may hold `doc` or a later one, and returns it: blocks() if there
  // is none. Decodes nothing.
  uint32_t SkipTo(Doc doc) {
    uint32_t block = state_.block;
    if (postings_->ranks() != nullptr) {
      block = std::max(block, postings_->ranks()[doc / 64] / kBlockSize);
    }
    while (block < postings_->blocks() && postings_->last_doc(block) < doc) ++block;
    return state_.block = block;
  }

  // Takes up to kBlockSize ascending candidates.
  void Find(std::span<const Doc> candidates, Found& found);

  struct State {
    uint32_t block = 0;
    uint32_t decoded = kNoDoc;  // The block that `docs` holds.
    BlockArray<Doc> docs;
  };

 private:
  const Postings* postings_;
  State state_;
};

}  // namespace rowloom::index
