#include "bitmap/kernels.h"

#include <array>

#include "base/bytes.h"

// A baseline, AVX2, the AVX-512 that has a vector popcount, and NEON.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bitmap/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rowloom::bitmap::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::CappedTag<uint64_t, kSliceGroupWords>;
using Narrow = hn::CappedTag<uint64_t, 1>;

// Evaluates the formula a tile of kVectors vectors at a time, for as long as whole tiles fit
// between `at` and `words`. The tile stays in registers while the operands pass over it.
template <size_t kVectors, typename D>
HWY_INLINE uint64_t IntersectTiles(D d, std::span<const Operand> formula, size_t& at, size_t words,
                                   uint64_t* out) {
  const size_t lanes = hn::Lanes(d);
  auto counts = hn::Zero(d);
  for (; at + kVectors * lanes <= words; at += kVectors * lanes) {
    hn::Vec<D> all[kVectors];
    hn::Vec<D> any[kVectors];
    for (size_t i = 0; i < kVectors; ++i) {
      all[i] = hn::Set(d, ~uint64_t{0});
      any[i] = hn::Zero(d);
    }
    for (const Operand& operand : formula) {
      const uint64_t* bits = reinterpret_cast<const uint64_t*>(operand.bits) + at;
      for (size_t i = 0; i < kVectors; ++i) any[i] = hn::Or(any[i], hn::LoadU(d, bits + i * lanes));
      if (!operand.ends_clause) continue;
      const auto flip = hn::Set(d, operand.negated ? ~uint64_t{0} : 0);
      for (size_t i = 0; i < kVectors; ++i) {
        all[i] = hn::And(all[i], hn::Xor(any[i], flip));
        any[i] = hn::Zero(d);
      }
    }
    for (size_t i = 0; i < kVectors; ++i) {
      counts = hn::Add(counts, hn::PopulationCount(all[i]));
      if (out != nullptr) hn::StoreU(all[i], d, out + at + i * lanes);
    }
  }
  return hn::GetLane(hn::SumOfLanes(d, counts));
}

uint64_t Intersect(std::span<const Operand> formula, size_t words, uint64_t* out) {
  size_t at = 0;
  const uint64_t count = IntersectTiles<4>(Wide(), formula, at, words, out);
  return count + IntersectTiles<1>(Narrow(), formula, at, words, out);
}

// Neighbouring values often share a word, and would each wait for the store of the one before. So
// this works on four distant parts of the array in turn.
void SetBits(std::string_view lows, uint64_t* chunk) {
  const auto set = [&](size_t i) {
    const size_t low = LoadFixed<uint16_t>(lows.data() + 2 * i);
    chunk[low / 64] |= uint64_t{1} << (low % 64);
  };
  const size_t count = lows.size() / 2;
  const size_t part = count / 4;
  for (size_t i = 0; i < part; ++i) {
    set(i);
    set(i + part);
    set(i + 2 * part);
    set(i + 3 * part);
  }
  for (size_t i = 4 * part; i < count; ++i) set(i);
}

// Compares as an adder carries: code >= low when code + ~low + 1 overflows, and code > high when
// code + ~high does. A carry is the majority of the two bits and the carry before.
void SelectCodes(const uint64_t* slices, size_t width, uint8_t low, uint8_t high, size_t groups,
                 uint64_t* out) {
  const Wide d;
  hn::Vec<Wide> not_low[kMaxSliceWidth];
  hn::Vec<Wide> not_high[kMaxSliceWidth];
  for (size_t bit = 0; bit < kMaxSliceWidth; ++bit) {
    not_low[bit] = hn::Set(d, (uint64_t{low} >> bit & 1) - 1);
    not_high[bit] = hn::Set(d, (uint64_t{high} >> bit & 1) - 1);
  }
  for (size_t group = 0; group < groups; ++group) {
    for (size_t at = 0; at < kSliceGroupWords; at += hn::Lanes(d)) {
      auto at_least = hn::Set(d, ~uint64_t{0});
      auto above = hn::Zero(d);
      for (size_t bit = 0; bit < width; ++bit) {
        const auto code = hn::LoadU(d, slices + bit * kSliceGroupWords + at);
        at_least = hn::OrAnd(hn::And(code, not_low[bit]), at_least, hn::Or(code, not_low[bit]));
        above = hn::OrAnd(hn::And(code, not_high[bit]), above, hn::Or(code, not_high[bit]));
      }
      hn::StoreU(hn::AndNot(above, at_least), d, out + at);
    }
    slices += width * kSliceGroupWords;
    out += kSliceGroupWords;
  }
}

}  // namespace
}  // namespace rowloom::bitmap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowloom::bitmap {

HWY_EXPORT(Intersect);
HWY_EXPORT(SetBits);
HWY_EXPORT(SelectCodes);

uint64_t Intersect(std::span<const Operand> formula, size_t words, uint64_t* out) {
  return HWY_DYNAMIC_DISPATCH(Intersect)(formula, words, out);
}

void SetBits(std::string_view lows, uint64_t* chunk) { HWY_DYNAMIC_DISPATCH(SetBits)(lows, chunk); }

void SelectCodes(const uint64_t* slices, size_t width, uint8_t low, uint8_t high, size_t groups,
                 uint64_t* out) {
  HWY_DYNAMIC_DISPATCH(SelectCodes)(slices, width, low, high, groups, out);
}

void SliceCodes(std::span<const uint8_t> codes, size_t width, uint64_t* slices) {
  const char* bytes = AsBytes(codes).data();
  for (size_t word = 0; word < codes.size() / 64; ++word) {
    std::array<uint64_t, kMaxSliceWidth> sliced{};
    for (size_t part = 0; part < 8; ++part) {
      const auto eight_codes = LoadFixed<uint64_t>(bytes + 64 * word + 8 * part);
      for (size_t bit = 0; bit < width; ++bit) {
        // The product gathers the lowest bit of each byte in its top byte.
        const uint64_t gathered = (eight_codes >> bit & 0x0101010101010101) * 0x0102040810204080;
        sliced[bit] |= gathered >> 56 << (8 * part);
      }
    }
    uint64_t* group = slices + word / kSliceGroupWords * width * kSliceGroupWords;
    for (size_t bit = 0; bit < width; ++bit) {
      group[bit * kSliceGroupWords + word % kSliceGroupWords] = sliced[bit];
    }
  }
}

}  // namespace rowloom::bitmap
#endif
