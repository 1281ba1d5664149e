#include "view/documents.h"

#include <utility>

#include "base/status.h"

namespace rowloom::view {

Documents::Documents(const store::RowReader& rows, std::optional<rule::RowFilter> filter,
                     std::shared_ptr<const store::State> state)
    : rows_(&rows), filter_(std::move(filter)), state_(std::move(state)) {}

absl::StatusOr<std::optional<Document>> Documents::Get(RowId id) {
  ASSIGN_OR_RETURN(const std::optional<uint64_t> version,
                   rows_->Read(*state_->snapshot, id, wire_));
  if (!version.has_value()) return std::nullopt;
  ASSIGN_OR_RETURN(const bool admitted, Admits(wire_));
  return admitted ? std::optional(Document{id, wire_}) : std::nullopt;
}

void Documents::StartScan(RowId first, RowId last) {
  scanner_.emplace(*rows_, *state_->snapshot, first, last);
}

absl::StatusOr<std::optional<Document>> Documents::Next() {
  while (true) {
    ASSIGN_OR_RETURN(const bool found, scanner_->Next());
    if (!found) return std::nullopt;
    ASSIGN_OR_RETURN(const bool admitted, Admits(scanner_->wire()));
    if (admitted) return Document{scanner_->id(), scanner_->wire()};
  }
}

absl::StatusOr<bool> Documents::Admits(std::string_view wire) {
  return filter_.has_value() ? filter_->Matches(wire) : true;
}

}  // namespace rowloom::view
