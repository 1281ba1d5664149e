#include "index/segment.h"

#include <utility>

#include "index/stored.h"

namespace rowloom::index {

absl::StatusOr<std::shared_ptr<const Segment>> Segment::Open(CheckedFile file, size_t text_fields) {
  ASSIGN_OR_RETURN(const auto trailer,
                   file.ReadArray<SegmentLayout>(file.size() - sizeof(SegmentLayout), 1));
  const SegmentLayout& layout = trailer.front();
  ASSIGN_OR_RETURN(const auto fields, ReadExtent<FieldLayout>(file, layout.fields));
  if (fields.size() != text_fields) return file.Damaged("it has other fields than its manifest");
  ASSIGN_OR_RETURN(const CheckedFile slice,
                   file.Slice(layout.attributes.offset, layout.attributes.size));
  ASSIGN_OR_RETURN(attribute::Block attributes, attribute::Block::Open(slice));
  return std::make_shared<const Segment>(std::move(file), layout, fields, std::move(attributes));
}

Segment::Segment(CheckedFile file, const SegmentLayout& layout, std::span<const FieldLayout> fields,
                 attribute::Block attributes)
    : file_(std::move(file)),
      layout_(layout),
      fields_(fields),
      attributes_(std::move(attributes)) {}

absl::StatusOr<RowId> Segment::IdOf(Doc doc) const {
  ASSIGN_OR_RETURN(const auto id,
                   file_.ReadArray<RowId>(layout_.ids.offset + doc * sizeof(RowId), 1));
  return id.front();
}

absl::StatusOr<std::span<const RowId>> Segment::Ids() const {
  return ReadExtent<RowId>(file_, layout_.ids);
}

absl::StatusOr<std::span<const Length>> Segment::Lengths(size_t field) const {
  return ReadExtent<Length>(file_, fields_[field].lengths);
}

absl::StatusOr<Postings> Segment::Read(const TermEntry& entry, WithPositions positions) const {
  const uint64_t extra = positions == WithPositions::kYes ? entry.positions_size : 0;
  ASSIGN_OR_RETURN(const std::string_view bytes,
                   file_.Read(entry.list.offset, entry.list.size + extra));
  return Postings(bytes.data(), bytes.data() + entry.list.size, entry.postings, size());
}

absl::Status Segment::ReadDocuments(
    Doc first, Doc end, absl::FunctionRef<void(Doc, std::string_view wire)> visit) const {
  return ReadStored(file_, layout_.stored_starts, first, end, visit);
}

}  // namespace rowloom::index
