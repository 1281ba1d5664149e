#include "bitmap/id_dictionary.h"

#include <algorithm>

namespace rowloom::bitmap {
namespace {

// Keeps the segments few, while a large one is rewritten only after a quarter as many new ids.
constexpr uint64_t kSegmentRatio = 4;

}  // namespace

uint32_t IdDictionary::Find(RowId id) const {
  for (const IdSegment& segment : segments_) {
    if (const uint32_t ordinal = segment.Find(id); ordinal != kNoOrdinal) return ordinal;
  }
  return kNoOrdinal;
}

void IdDictionary::Find(std::span<const RowId> ids, std::span<uint32_t> ordinals) const {
  std::ranges::fill(ordinals, kNoOrdinal);
  for (const IdSegment& segment : segments_) segment.FindMissing(ids, ordinals);
}

absl::StatusOr<IdDictionary> IdDictionary::Extended(std::span<const RowId> ids) const {
  if (ids.empty()) return *this;
  const uint64_t end = size() + ids.size();
  if (end >= kNoOrdinal) {
    return ResourceExhausted("an id dictionary holds at most ", kNoOrdinal - 1, " ids");
  }
  std::vector<IdSegment> segments = segments_;
  uint32_t first = size();
  while (!segments.empty() && segments.back().size() <= kSegmentRatio * (end - first)) {
    first = segments.back().first();
    segments.pop_back();
  }
  std::vector<RowId> merged;
  if (first < size()) {
    merged.reserve(end - first);
    for (uint32_t ordinal = first; ordinal < size(); ++ordinal) merged.push_back(id(ordinal));
    merged.insert(merged.end(), ids.begin(), ids.end());
    ids = merged;
  }
  ASSIGN_OR_RETURN(IdSegment segment, IdSegment::Build(first, ids));
  segments.push_back(std::move(segment));
  return IdDictionary(std::move(segments));
}

absl::StatusOr<IdDictionary> IdDictionary::Including(const IdDictionary& other) const {
  const uint32_t common = CommonPrefix(other);
  if (common == other.size()) return *this;
  if (common == size()) return other;
  std::vector<RowId> missing;
  for (uint32_t ordinal = common; ordinal < other.size(); ++ordinal) {
    if (Find(other.id(ordinal)) == kNoOrdinal) missing.push_back(other.id(ordinal));
  }
  return Extended(missing);
}

Bitset IdDictionary::Translate(const Bitset& ordinals, const IdDictionary& from) const {
  const uint32_t common = CommonPrefix(from);
  if (common == size() || common >= ordinals.size()) return ordinals.Resized(size());
  Bitset translated = ordinals.Resized(common).Resized(size());
  ordinals.ForEach(
      [&](uint32_t ordinal) {
        if (const uint32_t own = Find(from.id(ordinal)); own != kNoOrdinal) translated.Set(own);
      },
      common);
  return translated;
}

uint32_t IdDictionary::CommonPrefix(const IdDictionary& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(
      segments_, other.segments_, {}, &IdSegment::fingerprint, &IdSegment::fingerprint);
  uint32_t common = mine == segments_.end() ? size() : mine->first();
  const uint32_t end = std::min(size(), other.size());
  while (common < end && id(common) == other.id(common)) ++common;
  return common;
}

}  // namespace rowloom::bitmap
