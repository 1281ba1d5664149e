#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "attribute/block.h"
#include "base/checked_file.h"
#include "index/dictionary.h"
#include "index/layout.h"
#include "index/postings.h"
#include "rowloom/position.h"

namespace rowloom::index {

enum class WithPositions : bool { kNo, kYes };

// Some documents and their inverted lists, in a mapped file or in memory. Immutable and
// thread-safe. Each part is checked when it is first read, and what a call returns stays valid
// while the segment lives. `field` counts the schema's text fields.
class Segment {
 public:
  static absl::StatusOr<std::shared_ptr<const Segment>> Open(CheckedFile file, size_t text_fields);

  uint32_t size() const { return layout_.documents; }
  uint64_t document_bytes() const { return layout_.document_bytes; }
  const CheckedFile& file() const { return file_; }

  absl::StatusOr<RowId> IdOf(Doc doc) const;
  // By Doc, and so ascending.
  absl::StatusOr<std::span<const RowId>> Ids() const;

  const FieldTotals& totals(size_t field) const { return fields_[field].totals; }
  absl::StatusOr<std::span<const Length>> Lengths(size_t field) const;
  Dictionary dictionary(size_t field) const { return {file_, fields_[field].dictionary}; }
  absl::StatusOr<Postings> Read(const TermEntry& entry, WithPositions positions) const;

  // Visits the stored documents from `first` up to but not including `end`.
  absl::Status ReadDocuments(Doc first, Doc end,
                             absl::FunctionRef<void(Doc, std::string_view wire)> visit) const;

  const attribute::Block& attributes() const { return attributes_; }

  Segment(CheckedFile file, const SegmentLayout& layout, std::span<const FieldLayout> fields,
          attribute::Block attributes);

 private:
  CheckedFile file_;
  SegmentLayout layout_;
  std::span<const FieldLayout> fields_;
  attribute::Block attributes_;
};

using Segments = std::vector<std::shared_ptr<const Segment>>;

}  // namespace rowloom::index
