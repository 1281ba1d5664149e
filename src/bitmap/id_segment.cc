#include "bitmap/id_segment.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "bitmap/bitset.h"

namespace rowloom::bitmap {
namespace {

// How many look-ups wait for memory together.
constexpr size_t kGroup = 64;

// The finalizer of SplitMix64. Stored tables depend on it.
uint64_t Mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

uint32_t IndexMask(uint32_t size) { return static_cast<uint32_t>(LowBits(std::bit_width(size))); }

}  // namespace

struct IdSegment::Probe {
  // A free slot, or one with another tag, gives an index that is out of range.
  uint32_t IndexIn(uint32_t slot) const { return (slot ^ tag) - 1; }

  uint32_t bucket;
  uint32_t tag;
};

inline IdSegment::Probe IdSegment::StartProbe(const Header& header, RowId id) {
  const uint64_t hash = Mix(static_cast<uint64_t>(id) + header.fingerprint);
  return {.bucket = static_cast<uint32_t>(__uint128_t{hash} * header.buckets >> 64),
          .tag = static_cast<uint32_t>(hash) & ~IndexMask(header.size)};
}

absl::StatusOr<IdSegment> IdSegment::Build(uint32_t first, std::span<const RowId> ids) {
  const bool consecutive = std::ranges::adjacent_find(ids, [](RowId a, RowId b) {
                             return b <= a || b - 1 != a;
                           }) == ids.end();
  const Header header{.first = first,
                      .size = static_cast<uint32_t>(ids.size()),
                      .fingerprint = StableHash(AsBytes(ids), first),
                      .first_id = ids.front(),
                      .buckets = consecutive ? 0 : ids.size() * 7 / 32 + 1};
  CheckedFileWriter out;
  out.Append(AsBytes(std::span(&header, 1)));
  if (!consecutive) {
    std::vector<Bucket> buckets(header.buckets);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (i + kGroup < ids.size()) {
        __builtin_prefetch(&buckets[StartProbe(header, ids[i + kGroup]).bucket]);
      }
      auto [at, tag] = StartProbe(header, ids[i]);
      while (buckets[at].back() != 0) at = (at + 1) % buckets.size();
      Bucket& bucket = buckets[at];
      bucket[bucket.size() - std::ranges::count(bucket, 0)] = tag | static_cast<uint32_t>(i + 1);
    }
    out.Append(AsBytes(std::span<const Bucket>(buckets)));
    out.Append(AsBytes(ids));
  }
  ASSIGN_OR_RETURN(CheckedFile file, out.Finish());
  return Open(std::move(file));
}

absl::StatusOr<IdSegment> IdSegment::Open(CheckedFile file) {
  static_assert(sizeof(Header) == sizeof(Bucket), "no bucket may straddle two cache lines");
  IdSegment segment;
  ASSIGN_OR_RETURN(const std::span<const Header> header, file.ReadArray<Header>(0, 1));
  segment.header_ = header.front();
  if (segment.end() <= segment.first()) return file.Damaged("its ordinals make no sense");
  if (const uint64_t buckets = segment.header_.buckets; buckets > 0) {
    ASSIGN_OR_RETURN(segment.buckets_, file.ReadArray<Bucket>(sizeof(Header), buckets));
    ASSIGN_OR_RETURN(
        segment.ids_,
        file.ReadArray<RowId>(sizeof(Header) + segment.buckets_.size_bytes(), segment.size()));
    // A bucket with room is what ends a probe.
    if (std::ranges::all_of(segment.buckets_, [](const Bucket& b) { return b.back() != 0; })) {
      return file.Damaged("its hash table is full");
    }
  }
  segment.file_ = std::move(file);
  return segment;
}

// Takes a minimum where a search would branch. A mispredicted branch on a slot that has yet to come
// from memory would throw away the look-ups that were started meanwhile.
inline uint32_t IdSegment::Guess(Probe probe) const {
  for (size_t at = probe.bucket;; at = After(at)) {
    uint32_t index = kNoOrdinal;
    for (const uint32_t slot : buckets_[at]) index = std::min(index, probe.IndexIn(slot));
    const uint32_t bound = buckets_[at].back() == 0 ? 0 : index;
    if (bound < size()) [[likely]]
      return index;
  }
}

uint32_t IdSegment::Search(RowId id) const {
  const Probe probe = StartProbe(header_, id);
  for (size_t at = probe.bucket;; at = After(at)) {
    for (const uint32_t slot : buckets_[at]) {
      if (slot == 0) return kNoOrdinal;
      const uint32_t index = probe.IndexIn(slot);
      if (index < size() && ids_[index] == id) return first() + index;
    }
  }
}

uint32_t IdSegment::Find(RowId id) const {
  if (buckets_.empty()) {
    const uint64_t index = static_cast<uint64_t>(id) - static_cast<uint64_t>(header_.first_id);
    return index < size() ? first() + static_cast<uint32_t>(index) : kNoOrdinal;
  }
  const uint32_t index = Guess(StartProbe(header_, id));
  if (index >= size()) return kNoOrdinal;
  return ids_[index] == id ? first() + index : Search(id);
}

void IdSegment::FindMissing(std::span<const RowId> ids, std::span<uint32_t> ordinals) const {
  if (buckets_.empty()) {
    for (size_t i = 0; i < ids.size(); ++i) ordinals[i] = std::min(ordinals[i], Find(ids[i]));
    return;
  }
  std::array<size_t, kGroup> asked;
  std::array<Probe, kGroup> probes;
  std::array<uint32_t, kGroup> guesses;
  for (size_t next = 0; next < ids.size();) {
    size_t count = 0;
    for (; next < ids.size() && count < kGroup; ++next) {
      if (ordinals[next] != kNoOrdinal) continue;
      probes[count] = StartProbe(header_, ids[next]);
      __builtin_prefetch(&buckets_[probes[count].bucket]);
      asked[count++] = next;
    }
    size_t guessed = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint32_t index = Guess(probes[i]);
      __builtin_prefetch(&ids_[std::min(index, size() - 1)]);
      asked[guessed] = asked[i];
      guesses[guessed] = index;
      guessed += index < size() ? 1 : 0;
    }
    for (size_t i = 0; i < guessed; ++i) {
      const RowId id = ids[asked[i]];
      ordinals[asked[i]] = ids_[guesses[i]] == id ? first() + guesses[i] : Search(id);
    }
  }
}

}  // namespace rowloom::bitmap
