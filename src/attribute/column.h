// One field of a block. Its distinct values are sorted, and a value's place among them is its
// rank, so any test of the field comes down to ranges of ranks. Two structures turn ranks into
// rows:
//
// - Postings. A frequent value has a Roaring bitmap. The rows of all the rare values lie in one
//   array, by rank, so that a million distinct strings need not have a million bitmaps.
// - Bit slices, for a single field with more than a few values. They hold each row's bucket: one of
//   up to 255 ranges of ranks with about equally many rows. A wide range then costs a byte a row
//   at most, however wide the values are, plus the postings of a part of two buckets.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/checked_file.h"
#include "bitmap/roaring.h"
#include "rowloom/record.h"

namespace rowloom::attribute {

// Some bytes, counted from the start of the block.
struct Section {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct FrequentValue {
  uint64_t rank = 0;
  Section rows;  // A Roaring bitmap.
};

struct ColumnHeader {
  uint32_t field_number = 0;
  uint16_t field_kind = 0;
  uint16_t repeated = 0;
  Section present;        // A Roaring bitmap of the rows that have a value.
  Section keys;           // The key of each rank, end to end.
  Section key_ends;       // For text: 0, then where each key ends (8 bytes each).
  Section rare_rows;      // 4 bytes each.
  Section rare_ends;      // 0, then where each rank's rare rows end (4 bytes each).
  Section frequent;       // A FrequentValue each, by rank.
  Section bucket_starts;  // The first rank of each bucket, then the number of ranks (4 bytes each).
  Section slices;         // Each row's bucket plus one, or 0 if it has no value.
};

// The ranks from `begin` up to, and not including, `end`.
struct RankRange {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// Thread-safe. The block's file must outlive it.
class Column {
 public:
  // Checks all of the column, so that reading it cannot fail.
  static absl::StatusOr<Column> Open(const CheckedFile& block, const ColumnHeader& header,
                                     uint32_t rows);

  bool repeated() const { return repeated_; }
  uint32_t ranks() const { return static_cast<uint32_t>(rare_ends_.size() - 1); }
  std::string_view key(uint32_t rank) const;
  Value value(uint32_t rank) const;

  const bitmap::Roaring& present() const { return present_; }
  // Between them, these two hold the rows of the ranks.
  std::span<const uint32_t> rare_rows(RankRange range) const {
    return rare_rows_.subspan(rare_ends_[range.begin],
                              rare_ends_[range.end] - rare_ends_[range.begin]);
  }
  std::span<const bitmap::Roaring> bitmaps(RankRange range) const;

  // Empty if the column has no slices.
  std::span<const uint32_t> bucket_starts() const { return bucket_starts_; }
  size_t slice_width() const { return SliceWidth(bucket_starts_.size() - 1); }
  std::span<const uint64_t> slices() const { return slices_; }

  static size_t SliceWidth(size_t buckets) { return std::bit_width(buckets); }
  static size_t SliceWords(size_t buckets, size_t rows);

 private:
  Column() = default;

  bool IsConsistent(uint32_t rows) const;

  FieldKind kind_ = FieldKind::kBool;
  bool repeated_ = false;
  bitmap::Roaring present_;
  std::span<const char> keys_;
  std::span<const uint64_t> key_ends_;
  std::span<const uint32_t> rare_rows_;
  std::span<const uint32_t> rare_ends_;
  std::span<const FrequentValue> frequent_;
  std::vector<bitmap::Roaring> bitmaps_;  // One for each of frequent_.
  std::span<const uint32_t> bucket_starts_;
  std::span<const uint64_t> slices_;
};

}  // namespace rowloom::attribute
