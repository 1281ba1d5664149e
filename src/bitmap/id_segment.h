// A stretch of an id dictionary: the ids of some consecutive ordinals, and a hash table over them.
//
//   Header | the ids (8 each), by ordinal | the slots (4 each)
//
// The table probes linearly and is two thirds full, so an id takes 14 bytes. A slot is 0 if it is
// free. Otherwise its low bits are an id's index plus one, and its other bits are from the id's
// hash, which spares most probes a look at the ids. Consecutive ids need only the header.

#pragma once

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
    uint64_t slots;  // 0 if the ids are consecutive.
  };
  struct Probe;

  IdSegment() = default;

  static Probe StartProbe(const Header& header, RowId id);
  // Steps past the next slot that may hold the probe's id and returns the index there, or
  // kNoOrdinal if there is none.
  uint32_t NextCandidate(Probe& probe) const;

  CheckedFile file_;
  Header header_{};
  std::span<const RowId> ids_;
  std::span<const uint32_t> slots_;
};

}  // namespace rowloom::bitmap
