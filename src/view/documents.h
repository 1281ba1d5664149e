// The one path from a row to a document. Reads, exports, full builds and increments all take it,
// which is why a base plus its changes equals a rebuild.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "rowloom/feed.h"
#include "rule/row_filter.h"
#include "store/cell/row_reader.h"
#include "store/store.h"

namespace rowloom::view {

// A view's documents in one state of the database. For one thread. A document stays valid until
// the next call.
class Documents {
 public:
  // `rows` must outlive this object.
  Documents(const store::RowReader& rows, std::optional<rule::RowFilter> filter,
            std::shared_ptr<const store::State> state);

  const store::State& state() const { return *state_; }

  // Nullopt if the row is not in the view.
  absl::StatusOr<std::optional<Document>> Get(RowId id);

  // Starts a walk in key order, with both ends included.
  void StartScan(RowId first, RowId last);
  // Nullopt at the end of the walk.
  absl::StatusOr<std::optional<Document>> Next();

 private:
  absl::StatusOr<bool> Admits(std::string_view wire);

  const store::RowReader* rows_;
  std::optional<rule::RowFilter> filter_;
  std::shared_ptr<const store::State> state_;
  std::optional<store::RowReader::Scanner> scanner_;
  std::string wire_;
};

}  // namespace rowloom::view
