#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/feed.h"
#include "rowloom/view.h"
#include "store/access.h"

namespace rowloom::view {

// A view, resolved against its table's schema.
class TableFeed : public Feed, public std::enable_shared_from_this<TableFeed> {
 public:
  static absl::StatusOr<std::shared_ptr<const TableFeed>> Open(const TableHandle& table,
                                                               const ViewOptions& options);
  TableFeed(TableHandle table, store::RowReader rows, FeedSource source,
            std::vector<const Field*> fields);

  const TableHandle& table() const { return table_; }
  const std::shared_ptr<const store::Binding>& binding() const { return binding_; }
  const store::RowReader& rows() const { return binding_->reader; }

  const FeedSource& source() const override { return source_; }
  const RecordType& type() const override { return rows().schema().type; }
  std::span<const Field* const> fields() const override { return fields_; }

  absl::StatusOr<std::unique_ptr<FeedReader>> ReadSnapshot() const override;
  absl::StatusOr<std::unique_ptr<FeedReader>> ReadChanges(Position after) const override;
  absl::Status Check(Position position) const override;
  void AwaitChange(Position after, std::stop_token stop) const override;

 private:
  // Ascending and distinct.
  absl::StatusOr<std::vector<RowId>> ChangedIds(const store::State& state, Position after) const;

  TableHandle table_;
  std::shared_ptr<const store::Binding> binding_;
  const store::Store& store_;
  FeedSource source_;
  std::vector<const Field*> fields_;
};

}  // namespace rowloom::view
