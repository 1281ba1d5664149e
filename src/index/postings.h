// One term's postings: the documents of a segment that have it, how often, and where.
//
//   up to 128 documents:  three widths (3) | block | positions
//   more:                 zeros to a multiple of 8 | [bitset | ranks] | last document of each block
//                         | BlockHeader of each | Bound of each | Bound of all | blocks | positions
//
//   block:  packed(document - the document 8 places before it) | packed(running sum of tf - 1)
//
// A block has 128 postings. Its first 8 documents count from the last one of the block before. With
// a stride of 8, one vector addition undoes the differences. The running sums start with a 0, and
// lead straight to any posting's frequency and positions. Each block's positions are packed apart.
//
// A dense list also has a bit for each document of the segment and, for each 64 of them, the number
// of postings before. So looking a document up in it decodes nothing.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

#include "index/packing.h"

namespace rowloom::index {

// A document's number in its segment. Numbers ascend with ids.
using Doc = uint32_t;
inline constexpr Doc kNoDoc = std::numeric_limits<int32_t>::max();

inline constexpr uint32_t kBlockSize = 128;
inline constexpr uint32_t kDeltaStride = 8;

// The number of tokens in one field of a document. Longer fields count as kMaxLength.
using Length = uint16_t;
inline constexpr uint32_t kMaxLength = std::numeric_limits<Length>::max();

// Positions that separate the elements of a repeated field, so that no phrase spans two.
inline constexpr uint32_t kElementGap = 128;

// A single character's stored position is twice its position, plus one unless it is joined to the
// character before. That tells 舞台 from 跳舞，台湾 without making a comma take a position.
inline uint32_t CharacterPosition(uint32_t position, bool joined) {
  return 2 * position + (joined ? 0 : 1);
}

// For each of some postings, one of these pairs has a frequency as high and a length as low. Pairs
// bound BM25 under any statistics, which stored scores could not.
struct Bound {
  static constexpr size_t kPairs = 4;

  std::array<uint16_t, kPairs> frequencies;  // Capped at kMaxLength.
  std::array<Length, kPairs> lengths;
};

struct BlockHeader {
  uint32_t offset = 0;            // From the first block.
  uint32_t positions_offset = 0;  // From the first position.
  uint8_t doc_width = 0;
  uint8_t sum_width = 0;
  uint8_t position_width = 0;
  uint8_t unused = 0;
};

inline uint32_t BlockCount(uint32_t postings) { return (postings + kBlockSize - 1) / kBlockSize; }
inline uint32_t WordCount(uint32_t documents) { return (documents + 63) / 64; }
inline uint32_t BitAt(const uint64_t* words, Doc doc) {
  return (words[doc / 64] >> (doc % 64)) & 1;
}
inline bool IsDense(uint32_t postings, uint32_t documents) {
  return postings > kBlockSize && postings >= documents / 32;
}

// Where a term is in one document, in ascending order.
struct Positions {
  uint32_t operator[](uint32_t i) const { return PackedAt(packed, width, size_t{first} + i); }
  bool Contains(uint32_t position) const {
    return PackedContains(packed, width, first, size, position);
  }

  const char* packed;
  uint32_t width;
  uint32_t first;
  uint32_t size;
};

// A view of a list's bytes. A posting's rank is its index in the list.
class Postings {
 public:
  Postings() = default;  // Empty.
  // `list` and `positions` are what AppendPostings wrote for `size` of a segment's `documents`, at
  // the same address modulo 8, with CheckedFile::kSlack readable bytes after each.
  Postings(const char* list, const char* positions, uint32_t size, uint32_t documents);

  uint32_t size() const { return size_; }
  uint32_t blocks() const { return BlockCount(size_); }
  uint32_t block_size(uint32_t block) const {
    return std::min(kBlockSize, size_ - block * kBlockSize);
  }
  // No document of the block is later. kNoDoc in a list of one block.
  Doc last_doc(uint32_t block) const { return last_docs_[block]; }
  const Bound& bound(uint32_t block) const { return bounds_[block]; }
  const Bound& bound() const { return bounds_[blocks()]; }

  // Both are null unless the list is dense.
  const uint64_t* bits() const { return bits_; }
  const uint32_t* ranks() const { return ranks_; }

  const BlockHeader& header(uint32_t block) const {
    return headers_ == nullptr ? only_header_ : headers_[block];
  }
  const char* packed_docs(uint32_t block) const { return blocks_ + header(block).offset; }
  const char* packed_sums(uint32_t block) const {
    return packed_docs(block) + PackedSize(block_size(block), header(block).doc_width);
  }

  uint32_t frequency(uint32_t rank) const { return Locate(rank, nullptr).size; }
  // Only if the list was opened with its positions.
  Positions positions(uint32_t rank) const {
    return Locate(rank, positions_ + header(rank / kBlockSize).positions_offset);
  }

 private:
  static constexpr Bound kLoosest = {.frequencies = {kMaxLength, 1, 1, 1}};
  static constexpr std::array<Bound, 2> kShortListBounds = {kLoosest, kLoosest};

  Positions Locate(uint32_t rank, const char* packed) const {
    const BlockHeader& block = header(rank / kBlockSize);
    const char* const sums = packed_sums(rank / kBlockSize);
    const uint32_t i = rank % kBlockSize;
    const uint32_t before = PackedAt(sums, block.sum_width, i);
    return {packed, block.position_width, before + i,
            PackedAt(sums, block.sum_width, i + 1) - before + 1};
  }

  uint32_t size_ = 0;
  BlockHeader only_header_;
  const uint64_t* bits_ = nullptr;
  const uint32_t* ranks_ = nullptr;
  const Doc* last_docs_ = &kNoDoc;
  const BlockHeader* headers_ = nullptr;
  const Bound* bounds_ = kShortListBounds.data();
  const char* blocks_ = nullptr;
  const char* positions_ = nullptr;
};

}  // namespace rowloom::index
