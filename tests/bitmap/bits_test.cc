#include <hwy/targets.h>
#include <roaring/roaring.h>

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "bitmap/bitset.h"
#include "bitmap/kernels.h"
#include "bitmap/roaring.h"
#include "support/status.h"

namespace rowloom::bitmap {
namespace {

using test::Must;

// Runs the body with the widest vectors that the processor has, then without them, and so on.
template <typename Body>
void ForEachInstructionSet(Body body) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    SCOPED_TRACE(hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Bitset, AgreesWithASet) {
  std::mt19937_64 random(1);
  for (const size_t size : {0, 1, 63, 64, 65, 1000, 70'000}) {
    EXPECT_EQ(Bitset(size, true).Count(), size);
    Bitset bits(size);
    std::set<uint32_t> model;
    for (size_t step = 0; step < size; ++step) {
      const uint32_t bit = random() % size;
      if (random() % 3 == 0) {
        bits.Clear(bit);
        model.erase(bit);
      } else {
        bits.Set(bit);
        model.insert(bit);
      }
    }
    EXPECT_EQ(bits.ToVector(), std::vector(model.begin(), model.end()));
    EXPECT_FALSE(bits.Test(size));
    EXPECT_EQ(bits.Resized(size + 100).ToVector(), bits.ToVector());
    EXPECT_EQ(bits.Resized(size / 2).ToVector(),
              std::vector(model.begin(), model.lower_bound(size / 2)));
    std::vector<uint32_t> tail;
    bits.ForEach([&](uint32_t bit) { tail.push_back(bit); }, size / 3);
    EXPECT_EQ(tail, std::vector(model.lower_bound(size / 3), model.end()));
  }
}

TEST(Kernels, IntersectAgreesWithAWordAtATime) {
  ForEachInstructionSet([] {
    std::mt19937_64 random(2);
    for (int round = 0; round < 300; ++round) {
      const size_t words = random() % 130;
      std::vector<std::vector<uint64_t>> operands(random() % 7, std::vector<uint64_t>(words));
      std::vector<Operand> formula;
      std::vector<uint64_t> all(words, ~uint64_t{0});
      std::vector<uint64_t> any(words);
      for (std::vector<uint64_t>& operand : operands) {
        std::ranges::generate(operand, std::ref(random));
        const bool ends = &operand == &operands.back() || random() % 2 == 0;
        const bool negated = ends && random() % 3 == 0;
        formula.push_back({BytesOf(operand.data()), ends, negated});
        for (size_t i = 0; i < words; ++i) {
          any[i] |= operand[i];
          if (ends) all[i] &= negated ? ~std::exchange(any[i], 0) : std::exchange(any[i], 0);
        }
      }
      uint64_t count = 0;
      for (const uint64_t word : all) count += std::popcount(word);
      std::vector<uint64_t> out(words);
      ASSERT_EQ(Intersect(formula, words, out.data()), count);
      ASSERT_EQ(out, all);
      ASSERT_EQ(Intersect(formula, words, nullptr), count);
    }
  });
}

TEST(Kernels, SlicesSelectARangeOfCodes) {
  ForEachInstructionSet([] {
    std::mt19937_64 random(3);
    constexpr size_t kGroups = 3;
    for (size_t round = 0; round < 200; ++round) {
      const size_t width = 1 + round % kMaxSliceWidth;
      const auto code = [&] { return static_cast<uint8_t>(random() & LowBits(width)); };
      std::vector<uint8_t> codes(kGroups * kSliceGroupRows);
      std::ranges::generate(codes, code);
      std::vector<uint64_t> slices(kGroups * width * kSliceGroupWords);
      SliceCodes(codes, width, slices.data());
      const uint8_t low = code();
      const uint8_t high = code();
      Bitset expected(codes.size());
      for (size_t i = 0; i < codes.size(); ++i) {
        ASSERT_EQ(CodeAt(slices.data(), width, i), codes[i]);
        if (low <= codes[i] && codes[i] <= high) expected.Set(i);
      }
      Bitset found(codes.size());
      SelectCodes(slices.data(), width, low, high, kGroups, found.words().data());
      ASSERT_TRUE(found == expected) << "width " << width << ", " << +low << " to " << +high;
    }
  });
}

// Chunks that are empty, sparse, on either side of the limit of an array, dense, in runs or full.
std::vector<uint32_t> MixedValues(std::mt19937_64& random, size_t chunks) {
  Bitset values(chunks * kChunkBits);
  for (size_t start = 0; start < values.size(); start += kChunkBits) {
    const uint64_t shape = random() % 7;
    const size_t scattered = shape == 1 ? 1 + random() % 50 : shape == 2 ? 30'000 : 0;
    for (size_t i = 0; i < scattered; ++i) values.Set(start + random() % kChunkBits);
    const size_t spaced = shape == 3 ? 4096 + random() % 2 : 0;
    for (size_t i = 0; i < spaced; ++i) values.Set(start + 3 * i);
    for (int run = 0; run < 20 && shape == 4; ++run) {
      const size_t first = random() % kChunkBits;
      const size_t end = std::min<size_t>(kChunkBits, first + random() % 900);
      for (size_t i = first; i < end; ++i) values.Set(start + i);
    }
    for (size_t i = 0; i < kChunkBits && shape == 5; ++i) values.Set(start + i);
  }
  return values.ToVector();
}

std::string Serialized(std::span<const uint32_t> values) {
  CheckedFileWriter out;
  const uint64_t offset = Roaring::Write(values, out);
  const CheckedFile file = Must(out.Finish());
  return std::string(Must(file.ReadAll()).substr(offset));
}

void ExpectHolds(const std::string& bytes, const std::vector<uint32_t>& values, size_t chunks) {
  const std::optional<Roaring> bitmap = Roaring::Parse(bytes);
  ASSERT_TRUE(bitmap.has_value());
  EXPECT_EQ(bitmap->size(), values.size());
  EXPECT_EQ(bitmap->ToBitset(chunks * kChunkBits).ToVector(), values);
  std::vector<uint32_t> contained;
  for (uint32_t value = 0; value < (chunks + 1) * kChunkBits; ++value) {
    if (bitmap->Contains(value)) contained.push_back(value);
  }
  EXPECT_EQ(contained, values);
}

TEST(Roaring, RoundTripsAndTradesWithCRoaring) {
  std::mt19937_64 random(4);
  for (size_t round = 0; round < 40; ++round) {
    const size_t chunks = round % 10;
    const std::vector<uint32_t> values = MixedValues(random, chunks);
    const std::string ours = Serialized(values);
    ExpectHolds(ours, values, chunks);

    roaring_bitmap_t* peer = roaring_bitmap_portable_deserialize_safe(ours.data(), ours.size());
    ASSERT_NE(peer, nullptr);
    std::vector<uint32_t> read(roaring_bitmap_get_cardinality(peer));
    roaring_bitmap_to_uint32_array(peer, read.data());
    roaring_bitmap_run_optimize(peer);
    std::string theirs(roaring_bitmap_portable_size_in_bytes(peer), '\0');
    roaring_bitmap_portable_serialize(peer, theirs.data());
    roaring_bitmap_free(peer);
    EXPECT_EQ(read, values);
    ExpectHolds(theirs, values, chunks);
  }
}

TEST(Roaring, HoldsTheLargestValue) {
  const std::string bytes = Serialized(std::vector<uint32_t>{0, UINT32_MAX});
  EXPECT_TRUE(Roaring::Parse(bytes)->Contains(UINT32_MAX));
  EXPECT_FALSE(Roaring::Parse(bytes)->Contains(UINT32_MAX - 1));
}

TEST(Roaring, RefusesBytesThatAreCutOrExtended) {
  std::mt19937_64 random(5);
  const std::string bytes = Serialized(MixedValues(random, 12));
  for (size_t size = 0; size < bytes.size(); size += 1 + size / 50) {
    EXPECT_FALSE(Roaring::Parse(bytes.substr(0, size))) << size;
  }
  EXPECT_FALSE(Roaring::Parse(bytes + '\0'));
}

}  // namespace
}  // namespace rowloom::bitmap
