#include "attribute/column.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "attribute/key.h"
#include "bitmap/kernels.h"

namespace rowloom::attribute {
namespace {

template <typename T>
absl::Status Read(const CheckedFile& block, Section section, std::span<const T>& items) {
  ASSIGN_OR_RETURN(items, block.ReadArray<T>(section.offset, section.size / sizeof(T)));
  return absl::OkStatus();
}

absl::Status Read(const CheckedFile& block, Section section, bitmap::Roaring& bitmap) {
  ASSIGN_OR_RETURN(const std::string_view bytes, block.Read(section.offset, section.size));
  std::optional<bitmap::Roaring> parsed = bitmap::Roaring::Parse(bytes);
  if (!parsed) return block.Damaged("an attribute's bitmap is malformed");
  bitmap = *std::move(parsed);
  return absl::OkStatus();
}

// Whether `ends` cut `size` items into `parts` parts.
template <typename T>
bool Cuts(std::span<const T> ends, size_t parts, size_t size) {
  return ends.size() == parts + 1 && ends.back() == size && std::ranges::is_sorted(ends);
}

}  // namespace

absl::StatusOr<Column> Column::Open(const CheckedFile& block, const ColumnHeader& header,
                                    uint32_t rows) {
  Column column;
  column.kind_ = static_cast<FieldKind>(header.field_kind);
  column.repeated_ = header.repeated != 0;
  RETURN_IF_ERROR(Read(block, header.present, column.present_));
  RETURN_IF_ERROR(Read(block, header.keys, column.keys_));
  RETURN_IF_ERROR(Read(block, header.key_ends, column.key_ends_));
  RETURN_IF_ERROR(Read(block, header.rare_rows, column.rare_rows_));
  RETURN_IF_ERROR(Read(block, header.rare_ends, column.rare_ends_));
  RETURN_IF_ERROR(Read(block, header.frequent, column.frequent_));
  RETURN_IF_ERROR(Read(block, header.bucket_starts, column.bucket_starts_));
  RETURN_IF_ERROR(Read(block, header.slices, column.slices_));
  for (const FrequentValue& value : column.frequent_) {
    RETURN_IF_ERROR(Read(block, value.rows, column.bitmaps_.emplace_back()));
  }
  if (!column.IsConsistent(rows)) return block.Damaged("an attribute's parts do not fit together");
  return column;
}

bool Column::IsConsistent(uint32_t rows) const {
  if (rare_ends_.empty() || !Cuts(rare_ends_, ranks(), rare_rows_.size())) return false;
  if (!rare_rows_.empty() && std::ranges::max(rare_rows_) >= rows) return false;
  if (!std::ranges::is_sorted(frequent_, {}, &FrequentValue::rank)) return false;
  if (IsText(kind_) ? !Cuts(key_ends_, ranks(), keys_.size())
                    : keys_.size() != ranks() * sizeof(NumberKey)) {
    return false;
  }
  if (bucket_starts_.empty()) return true;
  const size_t buckets = bucket_starts_.size() - 1;
  return Cuts(bucket_starts_, buckets, ranks()) && slice_width() <= bitmap::kMaxSliceWidth &&
         slices_.size() == SliceWords(buckets, rows);
}

size_t Column::SliceWords(size_t buckets, size_t rows) {
  const size_t groups = (rows + bitmap::kSliceGroupRows - 1) / bitmap::kSliceGroupRows;
  return groups * SliceWidth(buckets) * bitmap::kSliceGroupWords;
}

std::string_view Column::key(uint32_t rank) const {
  if (!IsText(kind_)) return {keys_.data() + rank * sizeof(NumberKey), sizeof(NumberKey)};
  return {keys_.data() + key_ends_[rank], key_ends_[rank + 1] - key_ends_[rank]};
}

Value Column::value(uint32_t rank) const { return ValueOf(key(rank), kind_); }

std::span<const bitmap::Roaring> Column::bitmaps(RankRange range) const {
  const auto before = [&](uint32_t rank) {
    return std::ranges::lower_bound(frequent_, rank, {}, &FrequentValue::rank) - frequent_.begin();
  };
  return {bitmaps_.begin() + before(range.begin), bitmaps_.begin() + before(range.end)};
}

}  // namespace rowloom::attribute
