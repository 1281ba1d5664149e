#include "index/postings.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <map>
#include <random>
#include <set>

#include "base/checked_file.h"
#include "index/cursor.h"
#include "index/postings_writer.h"

namespace rowloom::index {
namespace {

// The slow twin of a list: each document's positions.
using Model = std::map<Doc, std::vector<uint32_t>>;

std::vector<uint32_t> Ascending(std::mt19937& random, size_t count, uint64_t limit) {
  std::set<uint32_t> values;
  while (values.size() < std::min(count, limit)) values.insert(random() % limit);
  return {values.begin(), values.end()};
}

Postings Encode(const Model& model, std::span<const Length> lengths, std::string& bytes) {
  PostingList list{.starts = {0}};
  for (const auto& [doc, positions] : model) {
    list.docs.push_back(doc);
    list.positions.insert(list.positions.end(), positions.begin(), positions.end());
    list.starts.push_back(list.positions.size());
  }
  const size_t positions_start = AppendPostings(list, {lengths, 40}, bytes);
  bytes.append(CheckedFile::kSlack, '\xff');
  return {bytes.data(), bytes.data() + positions_start, static_cast<uint32_t>(model.size()),
          static_cast<uint32_t>(lengths.size())};
}

bool Covers(const Bound& bound, uint32_t frequency, Length length) {
  for (size_t i = 0; i < Bound::kPairs; ++i) {
    if (bound.frequencies[i] >= frequency && bound.lengths[i] <= length) return true;
  }
  return false;
}

Model Decode(const Postings& postings, std::span<const Length> lengths) {
  Model model;
  BlockArray<Doc> docs;
  BlockArray<uint32_t> frequencies;
  for (uint32_t block = 0; block < postings.blocks(); ++block) {
    const uint32_t size = ReadDocs(postings, block, docs);
    ReadFrequencies(postings, block, frequencies);
    for (uint32_t i = 0; i < size; ++i) {
      const Positions positions = postings.positions(block * kBlockSize + i);
      EXPECT_EQ(positions.size, frequencies[i]);
      EXPECT_TRUE(Covers(postings.bound(block), frequencies[i], lengths[docs[i]]));
      EXPECT_TRUE(Covers(postings.bound(), frequencies[i], lengths[docs[i]]));
      for (uint32_t j = 0; j < positions.size; ++j) model[docs[i]].push_back(positions[j]);
    }
  }
  return model;
}

void ExpectFinds(const Postings& postings, const Model& model, std::span<const Doc> candidates) {
  std::map<Doc, uint32_t> ranks;
  for (const auto& [doc, positions] : model) ranks.emplace(doc, ranks.size());
  std::map<Doc, uint32_t> expected;
  for (const Doc doc : candidates) {
    if (ranks.contains(doc)) expected[doc] = ranks[doc];
  }
  std::map<Doc, uint32_t> actual;
  Cursor cursor(postings);
  while (!candidates.empty()) {
    const auto some = candidates.first(std::min<size_t>(candidates.size(), kBlockSize));
    Found found;
    cursor.Find(some, found);
    for (uint32_t i = 0; i < found.size; ++i) actual[some[found.slots[i]]] = found.ranks[i];
    candidates = candidates.subspan(some.size());
  }
  EXPECT_EQ(actual, expected);
}

TEST(Postings, ReadBackAsWrittenOnEveryInstructionSet) {
  std::mt19937 random(1);
  std::vector<Length> lengths(60'000);
  for (Length& length : lengths) length = 1 + random() % 300;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const size_t size : {1, 7, 8, 9, 127, 128, 129, 256, 257, 1000, 1874, 1875, 6000}) {
      SCOPED_TRACE(Concat(hwy::TargetName(target), ", ", size, " postings"));
      Model model;
      for (const Doc doc : Ascending(random, size, size % 2 == 0 ? lengths.size() : 2 * size)) {
        model[doc] = Ascending(random, random() % 16 == 0 ? 50 : 1 + random() % 3, 1 << size % 29);
      }
      std::string bytes;
      const Postings postings = Encode(model, lengths, bytes);
      EXPECT_EQ(Decode(postings, lengths), model);
      ExpectFinds(postings, model, Ascending(random, 20, lengths.size()));
      ExpectFinds(postings, model, Ascending(random, 2000, 3 * size));
      ExpectFinds(postings, model, Ascending(random, 5000, lengths.size()));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Packing, FindsExactlyThePackedValuesAtEveryWidth) {
  std::mt19937 random(2);
  for (uint32_t bits = 0; bits <= 32; ++bits) {
    const std::vector<uint32_t> values = Ascending(random, 40, uint64_t{1} << bits);
    std::string packed;
    const uint32_t width = AppendPacked(values, packed);
    ASSERT_EQ(packed.size(), PackedSize(values.size(), width));
    packed.append(8, '\xff');
    for (int round = 0; round < 500; ++round) {
      const size_t first = random() % values.size();
      const auto range = std::span(values).subspan(first, 1 + random() % (values.size() - first));
      ASSERT_EQ(PackedAt(packed.data(), width, first), values[first]);
      const uint64_t value =
          values[random() % values.size()] + (uint64_t{random() % 2} << round % 33);
      ASSERT_EQ(PackedContains(packed.data(), width, first, range.size(), value),
                std::ranges::binary_search(range, value))
          << value << " at width " << width;
    }
  }
}

TEST(Postings, AShortListHasTheseBytes) {
  const std::vector<Length> lengths(8, 1);
  std::string bytes;
  Encode({{2, {1}}, {5, {0, 3}}}, lengths, bytes);
  // Widths 3, 1 and 2; documents 2, 5; running sums 0, 0, 1; positions 1, 0, 3.
  EXPECT_EQ(bytes.substr(0, bytes.size() - CheckedFile::kSlack), "\x03\x01\x02\x2a\x04\x31");
}

}  // namespace
}  // namespace rowloom::index
