// A stretch of an id dictionary: the ids of some consecutive ordinals, and a hash table over them.
//
//   Header | the buckets (8 slots of 4 bytes each) | the ids (8 each), by ordinal
//
// An id goes in the first free slot from the start of its bucket on. There are 7 slots for 4 ids,
// so an id takes 15 bytes, and few spill into the next bucket. A slot is 0 if it is free. Otherwise
// its low bits are an id's index plus one, and its other bits are from the id's hash, which picks
// out the one id that is worth a look. Consecutive ids need only the header.

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/checked_file.h"
#include "rowloom/position.h"

namespace rowloom::bitmap {

inline constexpr uint32_t kNoOrdinal = UINT32_MAX;

// A cheap, thread-safe value.
class IdSegment {
 public:
  // `ids` are distinct and not empty.
  static absl::StatusOr<IdSegment> Build(uint32_t first, std::span<const RowId> ids);
  // Checks all of the file, so that look-ups cannot fail.
  static absl::StatusOr<IdSegment> Open(CheckedFile file);

  uint32_t first() const { return header_.first; }
  uint32_t size() const { return header_.size; }
  uint32_t end() const { return first() + size(); }
  // Equal for segments that give the same ordinals to the same ids.
  uint64_t fingerprint() const { return header_.fingerprint; }
  const CheckedFile& file() const { return file_; }

  RowId id(uint32_t ordinal) const {
    const uint32_t index = ordinal - first();
    return ids_.empty() ? header_.first_id + index : ids_[index];
  }
  // kNoOrdinal if it does not hold the id.
  uint32_t Find(RowId id) const;
  // Replaces each kNoOrdinal by Find of its id, overlapping the waits for memory.
  void FindMissing(std::span<const RowId> ids, std::span<uint32_t> ordinals) const;

 private:
  struct Header {
    uint32_t first;
    uint32_t size;
    uint64_t fingerprint;
    RowId first_id;
    uint64_t buckets;  // 0 if the ids are consecutive.
  };
  using Bucket = std::array<uint32_t, 8>;
  struct Probe;

  IdSegment() = default;

  static Probe StartProbe(const Header& header, RowId id);
  // The index that most likely has the probe's id. If it is size() or more, none has.
  uint32_t Guess(Probe probe) const;
  // Tries every slot that may hold the id, for when the guess was another id.
  uint32_t Search(RowId id) const;
  size_t After(size_t bucket) const { return bucket + 1 == buckets_.size() ? 0 : bucket + 1; }

  CheckedFile file_;
  Header header_{};
  std::span<const RowId> ids_;
  std::span<const Bucket> buckets_;
};

}  // namespace rowloom::bitmap
