#include "index/cursor.h"

// A group of packed values fills 256 bits, so wider vectors would gain nothing.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index/cursor.cc"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rowloom::index::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr uint32_t kGroup = kDeltaStride;  // Eight values of w bits take exactly w bytes.

// With kDeltas, adds to each value the result a group before it, or `base` in the first group.
template <bool kDeltas>
void UnpackOneByOne(const char* packed, uint32_t width, uint32_t count, uint32_t base,
                    uint32_t* out) {
  for (uint32_t i = 0; i < count; ++i) {
    out[i] = PackedAt(packed, width, i);
    if (kDeltas) out[i] += i < kGroup ? base : out[i - kGroup];
  }
}

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

template <bool kDeltas>
void Unpack(const char* packed, uint32_t width, uint32_t count, uint32_t base, uint32_t* out) {
  UnpackOneByOne<kDeltas>(packed, width, count, base, out);
}

#else

// Each half of a group comes from one 16-byte load. A byte shuffle moves each value's four bytes
// into its lane, and a shift and a mask finish it. So a value and its shift must fit in 32 bits.
constexpr uint32_t kMaxShuffledWidth = 25;

struct Recipe {
  std::array<uint32_t, kGroup> bytes;
  std::array<uint32_t, kGroup> shifts;
};

constexpr auto kRecipes = [] {
  std::array<Recipe, kMaxShuffledWidth + 1> recipes{};
  for (uint32_t width = 0; width <= kMaxShuffledWidth; ++width) {
    for (uint32_t i = 0; i < kGroup; ++i) {
      const uint32_t bit = i * width - (i < 4 ? 0 : width / 2 * 8);
      recipes[width].bytes[i] = bit / 8 * 0x01010101 + 0x03020100;
      recipes[width].shifts[i] = bit % 8;
    }
  }
  return recipes;
}();

// One vector of the group at `packed`, from its value number `lane`.
template <typename D>
HWY_INLINE hn::Vec<D> LoadGroup(D d, const char* packed, uint32_t width, size_t lane) {
  const hn::Full128<uint8_t> half;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(packed);
  if constexpr (hn::MaxLanes(D()) == kGroup) {
    return hn::BitCast(d, hn::Combine(hn::Repartition<uint8_t, D>(),
                                      hn::LoadU(half, bytes + width / 2), hn::LoadU(half, bytes)));
  } else {
    return hn::BitCast(d, hn::LoadU(half, bytes + (lane == 0 ? 0 : width / 2)));
  }
}

template <bool kDeltas>
HWY_INLINE void Unpack(const char* packed, uint32_t width, uint32_t count, uint32_t base,
                       uint32_t* out) {
  if (width > kMaxShuffledWidth) return UnpackOneByOne<kDeltas>(packed, width, count, base, out);
  const hn::CappedTag<uint32_t, kGroup> d;
  const auto mask = hn::Set(d, (1U << width) - 1);
  for (size_t lane = 0; lane < kGroup; lane += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, &kRecipes[width].bytes[lane]);
    const auto shifts = hn::LoadU(d, &kRecipes[width].shifts[lane]);
    auto previous = hn::Set(d, base);
    const char* group = packed;
    for (uint32_t i = 0; i < count; i += kGroup, group += width) {
      const auto shuffled = hn::TableLookupBytes(LoadGroup(d, group, width, lane), bytes);
      auto values = hn::And(hn::Shr(shuffled, shifts), mask);
      if (kDeltas) previous = values = hn::Add(values, previous);
      hn::StoreU(values, d, out + i + lane);
    }
  }
}

#endif

HWY_INLINE uint32_t DecodeDocs(const Postings& postings, uint32_t block, Doc* docs) {
  const uint32_t size = postings.block_size(block);
  Unpack<true>(postings.packed_docs(block), postings.header(block).doc_width, size,
               block == 0 ? 0 : postings.last_doc(block - 1), docs);
  return size;
}

// The number of a block's documents that are below `doc`, found without a branch.
HWY_INLINE uint32_t CountBelow(const Doc* docs, Doc doc) {
  uint32_t below = 0;
  for (uint32_t step = kBlockSize / 2; step >= kGroup; step /= 2) {
    below += step & -static_cast<uint32_t>(docs[below + step - 1] < doc);
  }
  const hn::CappedTag<int32_t, kGroup> d;
  const auto* const group = reinterpret_cast<const int32_t*>(docs + below);
  for (size_t lane = 0; lane < kGroup; lane += hn::Lanes(d)) {
    below += hn::CountTrue(d, hn::Lt(hn::LoadU(d, group + lane), hn::Set(d, doc)));
  }
  return below;
}

}  // namespace

uint32_t ReadDocs(const Postings& postings, uint32_t block, Doc* docs) {
  return DecodeDocs(postings, block, docs);
}

uint32_t ReadFrequencies(const Postings& postings, uint32_t block, uint32_t* frequencies) {
  const uint32_t size = postings.block_size(block);
  BlockArray<uint32_t> sums;
  Unpack<false>(postings.packed_sums(block), postings.header(block).sum_width, size + 1, 0,
                sums.data());
  for (uint32_t i = 0; i < size; ++i) frequencies[i] = sums[i + 1] - sums[i] + 1;
  return size;
}

uint32_t CountCommonBits(const uint64_t* a, std::span<const uint64_t> b) {
  uint32_t count = 0;
  for (size_t i = 0; i < b.size(); ++i) count += hwy::PopCount(a[i] & b[i]);
  return count;
}

void FindInBitset(const Postings& postings, std::span<const Doc> candidates, Found& found) {
  const uint64_t* const bits = postings.bits();
  uint32_t size = 0;
  for (uint32_t slot = 0; slot < candidates.size(); ++slot) {
    found.slots[size] = slot;
    size += BitAt(bits, candidates[slot]);
  }
  for (uint32_t i = 0; i < size; ++i) {
    const Doc doc = candidates[found.slots[i]];
    const uint64_t below = bits[doc / 64] & ((uint64_t{1} << (doc % 64)) - 1);
    found.ranks[i] = postings.ranks()[doc / 64] + hwy::PopCount(below);
  }
  found.size = size;
}

void FindInBlocks(const Postings& postings, Cursor::State& state, std::span<const Doc> candidates,
                  Found& found) {
  const uint32_t blocks = postings.blocks();
  Doc* const docs = state.docs.data();
  uint32_t block = state.block;
  uint32_t size = 0;
  for (uint32_t slot = 0; slot < candidates.size();) {
    while (block < blocks && postings.last_doc(block) < candidates[slot]) ++block;
    if (block == blocks) break;
    if (block != state.decoded) {
      const uint32_t decoded = DecodeDocs(postings, block, docs);
      if (decoded < kBlockSize) std::fill(docs + decoded, docs + kBlockSize, kNoDoc);
      docs[kBlockSize] = kNoDoc;
      state.decoded = block;
    }
    const Doc last = postings.last_doc(block);
    for (; slot < candidates.size() && candidates[slot] <= last; ++slot) {
      const Doc doc = candidates[slot];
      const uint32_t below = CountBelow(docs, doc);
      found.slots[size] = slot;
      found.ranks[size] = block * kBlockSize + below;
      size += docs[below] == doc ? 1 : 0;
    }
  }
  state.block = block;
  found.size = size;
}

}  // namespace rowloom::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowloom::index {

HWY_EXPORT(ReadDocs);
HWY_EXPORT(ReadFrequencies);
HWY_EXPORT(CountCommonBits);
HWY_EXPORT(FindInBitset);
HWY_EXPORT(FindInBlocks);

uint32_t ReadDocs(const Postings& postings, uint32_t block, BlockArray<Doc>& docs) {
  return HWY_DYNAMIC_DISPATCH(ReadDocs)(postings, block, docs.data());
}

uint32_t ReadFrequencies(const Postings& postings, uint32_t block,
                         BlockArray<uint32_t>& frequencies) {
  return HWY_DYNAMIC_DISPATCH(ReadFrequencies)(postings, block, frequencies.data());
}

uint32_t CountCommonBits(const uint64_t* a, std::span<const uint64_t> b) {
  return HWY_DYNAMIC_DISPATCH(CountCommonBits)(a, b);
}

void Cursor::Find(std::span<const Doc> candidates, Found& found) {
  if (postings_->bits() != nullptr) {
    HWY_DYNAMIC_DISPATCH(FindInBitset)(*postings_, candidates, found);
  } else {
    HWY_DYNAMIC_DISPATCH(FindInBlocks)(*postings_, state_, candidates, found);
  }
}

}  // namespace rowloom::index
#endif
