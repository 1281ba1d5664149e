// The fields that an index pins, and the part that each plays.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/analyzer.h"
#include "rowloom/record.h"

namespace rowloom::index {

using Fields = std::vector<const Field*>;

std::vector<std::string> NamesOf(std::span<const Field* const> fields);

struct Schema {
  // `fields` belong to `type`. InvalidArgument unless `text` names distinct string fields of them.
  static absl::StatusOr<Schema> Make(const RecordType& type, std::span<const Field* const> fields,
                                     std::span<const std::string> text, Analyzer analyzer);

  // The same schema over a later version of the type, which offers `later_fields`.
  // FailedPrecondition if one of the pinned fields is gone or would be read differently.
  absl::StatusOr<Schema> Rebind(const RecordType& later_type,
                                std::span<const Field* const> later_fields) const;

  // Replaces `out` with a document's pinned fields. False if the document is malformed.
  [[nodiscard]] bool KeepPinned(std::string_view wire, std::string& out) const;

  RecordType type;
  Fields fields;  // All that are stored, by ascending number.
  Fields text;
  Fields filterable;
  Analyzer analyzer = Analyzer::kStandard;
};

}  // namespace rowloom::index
