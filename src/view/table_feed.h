#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/feed.h"
#include "rowloom/view.h"
#include "view/documents.h"

namespace rowloom::view {

// A view, resolved against its table's schema.
class TableFeed : public Feed, public std::enable_shared_from_this<TableFeed> {
 public:
  static absl::StatusOr<std::shared_ptr<const TableFeed>> Open(const TableHandle& table,
                                                               const ViewOptions& options);
  TableFeed(TableHandle table, store::RowReader rows);

  const TableHandle& table() const { return table_; }
  const store::RowReader& rows() const { return rows_; }

  // NotFound if the row is not in the view.
  absl::Status Get(RowId id, const ReadOptions& options,
                   absl::FunctionRef<absl::Status(const Document&)> visit) const;
  // In key order, while the visitor returns true.
  absl::Status Scan(const ScanOptions& options,
                    absl::FunctionRef<absl::StatusOr<bool>(const Document&)> visit) const;

  const FeedSource& source() const override { return source_; }
  const RecordType& type() const override { return rows_.schema().type; }
  std::span<const Field* const> fields() const override { return fields_; }

  absl::StatusOr<std::unique_ptr<FeedReader>> ReadSnapshot() const override;
  absl::StatusOr<std::unique_ptr<FeedReader>> ReadChanges(Position after) const override;
  absl::Status Check(Position position) const override;
  void AwaitChange(Position after, std::stop_token stop) const override;

 private:
  // As of the snapshot, or else of now. The result must not outlive the feed.
  absl::StatusOr<Documents> Read(const std::optional<Snapshot>& snapshot) const;
  // Ascending and distinct.
  absl::StatusOr<std::vector<RowId>> ChangedIds(const store::State& state, Position after) const;

  TableHandle table_;
  const store::Store& store_;
  store::RowReader rows_;
  FeedSource source_;
  std::vector<const Field*> fields_;
  std::optional<rule::RowFilter> filter_;
};

}  // namespace rowloom::view
