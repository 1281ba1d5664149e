#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "bitmap/bitset.h"
#include "bitmap/id_segment.h"
#include "rowloom/position.h"

namespace rowloom::bitmap {

// Gives ids dense ordinals, from 0 in the order of their arrival. An id never loses or changes its
// ordinal, so a bitmap over a dictionary means the same over every extension of it.
//
// An immutable, thread-safe value. Copies and extensions share their segments.
class IdDictionary {
 public:
  IdDictionary() = default;
  // The segments follow one another from ordinal 0.
  explicit IdDictionary(std::vector<IdSegment> segments) : segments_(std::move(segments)) {}

  uint32_t size() const { return segments_.empty() ? 0 : segments_.back().end(); }
  // Each is over four times as large as the next.
  std::span<const IdSegment> segments() const { return segments_; }

  // `ordinal` is below size().
  RowId id(uint32_t ordinal) const { return SegmentOf(ordinal).id(ordinal); }
  // kNoOrdinal if it does not hold the id.
  uint32_t Find(RowId id) const;
  // The same for many ids, and faster.
  void Find(std::span<const RowId> ids, std::span<uint32_t> ordinals) const;

  // Whether every ordinal of `other` means the same id here.
  bool StartsWith(const IdDictionary& other) const {
    return other.size() <= size() && CommonPrefix(other) == other.size();
  }

  // With these ids, which are distinct and new, at the end. ResourceExhausted if ordinals run out.
  absl::StatusOr<IdDictionary> Extended(std::span<const RowId> ids) const;
  // With every id of `other` too.
  absl::StatusOr<IdDictionary> Including(const IdDictionary& other) const;

  // Turns ordinals of `from` into size() bits over this dictionary, less the ids that it lacks.
  // Costs only a copy as far as the two dictionaries agree.
  Bitset Translate(const Bitset& ordinals, const IdDictionary& from) const;

 private:
  const IdSegment& SegmentOf(uint32_t ordinal) const {
    const IdSegment* segment = segments_.data();
    while (ordinal >= segment->end()) ++segment;
    return *segment;
  }
  // How many ordinals, from 0, mean the same id in both.
  uint32_t CommonPrefix(const IdDictionary& other) const;

  std::vector<IdSegment> segments_;
};

// What an IdSet holds.
struct Members {
  IdDictionary dictionary;
  Bitset ordinals;  // A bit for each of the dictionary's.
  uint64_t size = 0;
};

}  // namespace rowloom::bitmap
