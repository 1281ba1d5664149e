#include "index/postings.h"

#include <functional>
#include <utility>

#include "index/postings_writer.h"

namespace rowloom::index {
namespace {

constexpr size_t kAlignment = alignof(uint64_t);

template <typename T>
const T* TakeArray(const char*& at, size_t count) {
  const auto* const array = reinterpret_cast<const T*>(at);
  at += count * sizeof(T);
  return array;
}

template <typename T>
void AppendArray(const std::vector<T>& array, std::string& out) {
  out.append(AsBytes(std::span(array)));
}

// Finds the Bound of some (frequency, length) pairs.
class BoundFinder {
 public:
  explicit BoundFinder(float average_length) : average_length_(average_length) {
    shortest_.fill(kNone);
  }

  void Add(uint32_t frequency, uint32_t length) {
    if (frequency < shortest_.size()) {
      shortest_[frequency] = std::min(shortest_[frequency], length);
    } else {
      pairs_.push_back({std::min(frequency, kMaxLength), length});
    }
  }

  // Also forgets the pairs.
  Bound Take() {
    std::ranges::sort(pairs_, std::greater());
    for (uint32_t frequency = shortest_.size() - 1; frequency > 0; --frequency) {
      if (shortest_[frequency] != kNone) pairs_.push_back({frequency, shortest_[frequency]});
    }
    // By falling frequency, a pair matters only if it is shorter than all before it.
    size_t kept = 1;
    for (const Pair& pair : pairs_) {
      if (pair.length < pairs_[kept - 1].length) pairs_[kept++] = pair;
    }
    pairs_.resize(kept);
    while (pairs_.size() > Bound::kPairs) MergeWeakestNeighbours();

    Bound bound;
    for (size_t i = 0; i < Bound::kPairs; ++i) {
      const Pair& pair = pairs_[std::min(i, pairs_.size() - 1)];
      bound.frequencies[i] = pair.frequency;
      bound.lengths[i] = pair.length;
    }
    pairs_.clear();
    shortest_.fill(kNone);
    return bound;
  }

 private:
  struct Pair {
    uint32_t frequency;
    uint32_t length;

    friend auto operator<=>(const Pair&, const Pair&) = default;
  };
  static constexpr uint32_t kNone = kMaxLength + 1;

  // Replaces two neighbours with a pair that covers both, where that pair would score least.
  void MergeWeakestNeighbours() {
    const auto strength = [&](size_t i) {
      return pairs_[i].frequency / (average_length_ / 3 + pairs_[i + 1].length);
    };
    size_t weakest = 0;
    for (size_t i = 1; i + 1 < pairs_.size(); ++i) {
      if (strength(i) < strength(weakest)) weakest = i;
    }
    pairs_[weakest].length = pairs_[weakest + 1].length;
    pairs_.erase(pairs_.begin() + weakest + 1);
  }

  float average_length_;
  std::array<uint32_t, 32> shortest_;  // By frequency, for the common low ones.
  std::vector<Pair> pairs_;
};

void AppendBitset(std::span<const Doc> docs, uint32_t documents, std::string& out) {
  std::vector<uint64_t> bits(WordCount(documents));
  std::vector<uint32_t> ranks(bits.size());
  for (const Doc doc : docs) {
    bits[doc / 64] |= uint64_t{1} << (doc % 64);
    ++ranks[doc / 64];
  }
  uint32_t before = 0;
  for (uint32_t& rank : ranks) before += std::exchange(rank, before);
  AppendArray(bits, out);
  AppendArray(ranks, out);
}

// The postings from rank `first`, up to a block of them.
struct Block {
  Block(const PostingList& whole, size_t first_rank)
      : list(whole),
        first(first_rank),
        size(std::min<size_t>(kBlockSize, list.docs.size() - first)) {}

  void AppendDocsAndSums(BlockHeader& header, std::string& out) const {
    std::array<uint32_t, kBlockSize + 1> values;
    const Doc* const docs = &list.docs[first];
    const Doc base = first == 0 ? 0 : docs[-1];
    for (size_t i = 0; i < size; ++i) {
      values[i] = docs[i] - (i < kDeltaStride ? base : docs[i - kDeltaStride]);
    }
    header.doc_width = AppendPacked({values.data(), size}, out);
    for (size_t i = 0; i <= size; ++i) values[i] = list.starts[first + i] - list.starts[first] - i;
    header.sum_width = AppendPacked({values.data(), size + 1}, out);
  }

  void AppendPositions(BlockHeader& header, std::string& out) const {
    if (list.positions.empty()) return;
    const uint32_t* const all = list.positions.data();
    header.position_width =
        AppendPacked({all + list.starts[first], all + list.starts[first + size]}, out);
  }

  const PostingList& list;
  size_t first;
  size_t size;
};

size_t AppendShortList(const PostingList& list, std::string& out) {
  const size_t start = out.size();
  out.append(3, '\0');
  BlockHeader header;
  const Block block(list, 0);
  block.AppendDocsAndSums(header, out);
  const size_t positions_start = out.size();
  block.AppendPositions(header, out);
  out[start] = static_cast<char>(header.doc_width);
  out[start + 1] = static_cast<char>(header.sum_width);
  out[start + 2] = static_cast<char>(header.position_width);
  return positions_start;
}

}  // namespace

size_t AppendPostings(const PostingList& list, const FieldLengths& field, std::string& out) {
  if (list.docs.size() <= kBlockSize) return AppendShortList(list, out);

  std::vector<Doc> last_docs;
  std::vector<BlockHeader> headers;
  std::vector<Bound> bounds;
  std::string blocks;
  std::string positions;
  BoundFinder finder(field.average);
  for (size_t first = 0; first < list.docs.size(); first += kBlockSize) {
    const Block block(list, first);
    BlockHeader& header = headers.emplace_back();
    header.offset = blocks.size();
    header.positions_offset = positions.size();
    block.AppendDocsAndSums(header, blocks);
    block.AppendPositions(header, positions);
    last_docs.push_back(list.docs[first + block.size - 1]);
    for (size_t i = first; i < first + block.size; ++i) {
      finder.Add(list.starts[i + 1] - list.starts[i], field.lengths[list.docs[i]]);
    }
    bounds.push_back(finder.Take());
  }
  for (const Bound& bound : bounds) {
    for (size_t i = 0; i < Bound::kPairs; ++i) finder.Add(bound.frequencies[i], bound.lengths[i]);
  }
  bounds.push_back(finder.Take());

  out.append(-out.size() % kAlignment, '\0');
  if (IsDense(list.docs.size(), field.lengths.size())) {
    AppendBitset(list.docs, field.lengths.size(), out);
  }
  AppendArray(last_docs, out);
  AppendArray(headers, out);
  AppendArray(bounds, out);
  const size_t positions_start = out.append(blocks).size();
  out.append(positions);
  return positions_start;
}

Postings::Postings(const char* list, const char* positions, uint32_t size, uint32_t documents)
    : size_(size), positions_(positions) {
  if (size <= kBlockSize) {
    const auto* const widths = TakeArray<uint8_t>(list, 3);
    only_header_ = {.doc_width = widths[0], .sum_width = widths[1], .position_width = widths[2]};
  } else {
    list += -reinterpret_cast<uintptr_t>(list) % kAlignment;
    if (IsDense(size, documents)) {
      bits_ = TakeArray<uint64_t>(list, WordCount(documents));
      ranks_ = TakeArray<uint32_t>(list, WordCount(documents));
    }
    last_docs_ = TakeArray<Doc>(list, blocks());
    headers_ = TakeArray<BlockHeader>(list, blocks());
    bounds_ = TakeArray<Bound>(list, blocks() + 1);
  }
  blocks_ = list;
}

}  // namespace rowloom::index
