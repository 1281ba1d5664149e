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
constexpr size_t kGroup = 32;

// The finalizer of SplitMix64. Stored tables depend on it.
uint64_t Mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

uint32_t IndexMask(uint32_t size) { return static_cast<uint32_t>(LowBits(std::bit_width(size))); }

}  // namespace

struct IdSegment::Probe {
  size_t slot;
  uint32_t tag;
};

IdSegment::Probe IdSegment::StartProbe(const Header& header, RowId id) {
  const uint64_t hash = Mix(static_cast<uint64_t>(id) + header.fingerprint);
  return {.slot = static_cast<size_t>(__uint128_t{hash} * header.slots >> 64),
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
                      .slots = consecutive ? 0 : ids.size() + ids.size() / 2 + 1};
  CheckedFileWriter out;
  out.Append(AsBytes(std::span(&header, 1)));
  if (!consecutive) {
    std::vector<uint32_t> slots(header.slots);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (i + kGroup < ids.size()) {
        __builtin_prefetch(&slots[StartProbe(header, ids[i + kGroup]).slot]);
      }
      auto [slot, tag] = StartProbe(header, ids[i]);
      while (slots[slot] != 0) slot = slot + 1 == slots.size() ? 0 : slot + 1;
      slots[slot] = tag | static_cast<uint32_t>(i + 1);
    }
    out.Append(AsBytes(ids));
    out.Append(AsBytes(std::span<const uint32_t>(slots)));
  }
  ASSIGN_OR_RETURN(CheckedFile file, out.Finish());
  return Open(std::move(file));
}

absl::StatusOr<IdSegment> IdSegment::Open(CheckedFile file) {
  IdSegment segment;
  ASSIGN_OR_RETURN(const std::span<const Header> header, file.ReadArray<Header>(0, 1));
  segment.header_ = header.front();
  if (segment.end() <= segment.first()) return file.Damaged("its ordinals make no sense");
  if (const uint64_t slots = segment.header_.slots; slots > 0) {
    ASSIGN_OR_RETURN(segment.ids_, file.ReadArray<RowId>(sizeof(Header), segment.size()));
    ASSIGN_OR_RETURN(segment.slots_,
                     file.ReadArray<uint32_t>(sizeof(Header) + segment.ids_.size_bytes(), slots));
    // A free slot is what ends a probe.
    if (std::ranges::find(segment.slots_, 0) == segment.slots_.end()) {
      return file.Damaged("its hash table is full");
    }
  }
  segment.file_ = std::move(file);
  return segment;
}

inline uint32_t IdSegment::NextCandidate(Probe& probe) const {
  while (true) {
    const uint32_t held = slots_[probe.slot];
    if (held == 0) return kNoOrdinal;
    probe.slot = probe.slot + 1 == slots_.size() ? 0 : probe.slot + 1;
    // With another tag, high bits remain and put the index out of range.
    if (const uint32_t index = (held ^ probe.tag) - 1; index < size()) return index;
  }
}

uint32_t IdSegment::Find(RowId id) const {
  if (slots_.empty()) {
    const uint64_t index = static_cast<uint64_t>(id) - static_cast<uint64_t>(header_.first_id);
    return index < size() ? first() + static_cast<uint32_t>(index) : kNoOrdinal;
  }
  for (Probe probe = StartProbe(header_, id);;) {
    const uint32_t index = NextCandidate(probe);
    if (index == kNoOrdinal) return kNoOrdinal;
    if (ids_[index] == id) return first() + index;
  }
}

void IdSegment::FindMissing(std::span<const RowId> ids, std::span<uint32_t> ordinals) const {
  if (slots_.empty()) {
    for (size_t i = 0; i < ids.size(); ++i) ordinals[i] = std::min(ordinals[i], Find(ids[i]));
    return;
  }
  std::array<size_t, kGroup> asked;
  std::array<Probe, kGroup> probes;
  std::array<uint32_t, kGroup> candidates;
  for (size_t next = 0; next < ids.size();) {
    size_t count = 0;
    for (; next < ids.size() && count < kGroup; ++next) {
      if (ordinals[next] != kNoOrdinal) continue;
      probes[count] = StartProbe(header_, ids[next]);
      __builtin_prefetch(&slots_[probes[count].slot]);
      asked[count++] = next;
    }
    for (size_t i = 0; i < count; ++i) {
      candidates[i] = NextCandidate(probes[i]);
      __builtin_prefetch(&ids_[std::min(candidates[i], size() - 1)]);
    }
    for (size_t i = 0; i < count; ++i) {
      if (candidates[i] == kNoOrdinal) continue;
      const RowId id = ids[asked[i]];
      ordinals[asked[i]] = ids_[candidates[i]] == id ? first() + candidates[i] : Find(id);
    }
  }
}

}  // namespace rowloom::bitmap
