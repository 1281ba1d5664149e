#include "view/table_feed.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/status.h"
#include "store/access.h"
#include "store/log/change_log.h"
#include "store/log/id_collector.h"

namespace rowloom::view {
namespace {

bool IsFull(const DocumentBatch& batch) {
  constexpr size_t kRows = 4096;
  constexpr size_t kBytes = size_t{1} << 20;
  return batch.size() + batch.deletions().size() >= kRows || batch.byte_size() >= kBytes;
}

absl::StatusOr<std::vector<int>> ResolveColumns(const store::Schema& schema,
                                                const std::vector<std::string>& names) {
  if (names.empty()) return schema.DefaultColumns();
  std::vector<int> columns;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const int column, schema.FindColumn(name));
    for (const int earlier : columns) {
      if (earlier == column) return InvalidArgument("column ", Quoted(name), " is listed twice");
      const store::ColumnSchema& other = schema.columns[earlier];
      if (const Field* shared = schema.SharedField(other, schema.columns[column])) {
        return InvalidArgument("columns ", Quoted(other.name), " and ", Quoted(name),
                               " both hold field ", Quoted(shared->name),
                               "; a view can have only one of them");
      }
    }
    columns.push_back(column);
  }
  return columns;
}

class DocumentsReader : public FeedReader {
 public:
  DocumentsReader(std::shared_ptr<const Feed> feed, Documents documents)
      : feed_(std::move(feed)), documents_(std::move(documents)) {}

  Position position() const override { return documents_.state().position; }

 protected:
  const std::shared_ptr<const Feed> feed_;
  Documents documents_;
};

// Negative ids are last in key order and first in a feed's, so there are two walks.
class SnapshotReader : public DocumentsReader {
 public:
  SnapshotReader(std::shared_ptr<const Feed> feed, Documents documents)
      : DocumentsReader(std::move(feed), std::move(documents)) {
    documents_.StartScan(std::numeric_limits<RowId>::min(), -1);
  }

  absl::StatusOr<DocumentBatch> Next() override {
    DocumentBatch batch;
    while (!IsFull(batch)) {
      ASSIGN_OR_RETURN(const std::optional<Document> document, documents_.Next());
      if (document.has_value()) {
        batch.Add(*document);
      } else if (std::exchange(in_negative_ids_, false)) {
        documents_.StartScan(0, std::numeric_limits<RowId>::max());
      } else {
        break;
      }
    }
    return batch;
  }

 private:
  bool in_negative_ids_ = true;
};

class ChangesReader : public DocumentsReader {
 public:
  ChangesReader(std::shared_ptr<const Feed> feed, Documents documents, std::vector<RowId> ids)
      : DocumentsReader(std::move(feed), std::move(documents)), ids_(std::move(ids)) {}

  absl::StatusOr<DocumentBatch> Next() override {
    DocumentBatch batch;
    for (; next_ < ids_.size() && !IsFull(batch); ++next_) {
      ASSIGN_OR_RETURN(const std::optional<Document> document, documents_.Get(ids_[next_]));
      if (document.has_value()) {
        batch.Add(*document);
      } else {
        batch.AddDeletion(ids_[next_]);
      }
    }
    return batch;
  }

 private:
  const std::vector<RowId> ids_;
  size_t next_ = 0;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const TableFeed>> TableFeed::Open(const TableHandle& table,
                                                                 const ViewOptions& options) {
  const std::shared_ptr<const store::Schema> schema =
      store::Access::BindingOf(table).CurrentSchema();
  ASSIGN_OR_RETURN(std::vector<int> columns, ResolveColumns(*schema, options.columns));
  auto feed = std::make_shared<TableFeed>(
      table, store::RowReader(schema, std::move(columns), store::RowReader::Defaults::kSpelledOut));
  if (!options.filter.empty()) {
    ASSIGN_OR_RETURN(feed->filter_, rule::RowFilter::Compile(options.filter, feed->fields()));
    feed->source_.filter = options.filter;
  }
  return feed;
}

TableFeed::TableFeed(TableHandle table, store::RowReader rows)
    : table_(std::move(table)),
      store_(*store::Access::BindingOf(table_).store),
      rows_(std::move(rows)) {
  const store::Schema& schema = rows_.schema();
  source_ = {.table_identity = schema.home->identity, .table = schema.name};
  for (const int column : rows_.columns()) source_.columns.push_back(schema.columns[column].name);
  for (const Field& field : schema.type.fields()) {
    const auto holds = [&](int column) { return schema.columns[column].Holds(field.number); };
    if (field.number == schema.id_field || std::ranges::any_of(rows_.columns(), holds)) {
      fields_.push_back(&field);
    }
  }
}

absl::StatusOr<Documents> TableFeed::Read(const std::optional<Snapshot>& snapshot) const {
  ASSIGN_OR_RETURN(auto state, store::Access::StateOf(store_, snapshot));
  return Documents(rows_, filter_, std::move(state));
}

absl::Status TableFeed::Get(RowId id, const ReadOptions& options,
                            absl::FunctionRef<absl::Status(const Document&)> visit) const {
  ASSIGN_OR_RETURN(Documents documents, Read(options.snapshot));
  ASSIGN_OR_RETURN(const std::optional<Document> document, documents.Get(id));
  if (document.has_value()) return visit(*document);
  if (!filter_.has_value()) return store::NoSuchRow(rows_, id);
  return NotFound("table ", Quoted(source_.table), " has no row ", id, " that matches ",
                  Quoted(source_.filter));
}

absl::Status TableFeed::Scan(const ScanOptions& options,
                             absl::FunctionRef<absl::StatusOr<bool>(const Document&)> visit) const {
  ASSIGN_OR_RETURN(Documents documents, Read(options.snapshot));
  documents.StartScan(options.first, options.last);
  for (bool go_on = true; go_on;) {
    ASSIGN_OR_RETURN(const std::optional<Document> document, documents.Next());
    if (!document.has_value()) break;
    ASSIGN_OR_RETURN(go_on, visit(*document));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<FeedReader>> TableFeed::ReadSnapshot() const {
  ASSIGN_OR_RETURN(Documents documents, Read(std::nullopt));
  return std::make_unique<SnapshotReader>(shared_from_this(), std::move(documents));
}

absl::StatusOr<std::unique_ptr<FeedReader>> TableFeed::ReadChanges(Position after) const {
  ASSIGN_OR_RETURN(Documents documents, Read(std::nullopt));
  RETURN_IF_ERROR(documents.state().Check(after));
  ASSIGN_OR_RETURN(std::vector<RowId> ids, ChangedIds(documents.state(), after));
  return std::make_unique<ChangesReader>(shared_from_this(), std::move(documents), std::move(ids));
}

absl::StatusOr<std::vector<RowId>> TableFeed::ChangedIds(const store::State& state,
                                                         Position after) const {
  const std::shared_ptr<const store::Schema> table = state.FindTable(source_.table);
  store::IdCollector ids;
  const auto note = [&](RowId id, std::span<const int> columns) {
    if (std::ranges::find_first_of(columns, rows_.columns()) != columns.end()) ids.Add(id);
  };

  store::LogCursor log(*state.snapshot, store_.log(), table->home->number, {after.sequence + 1});
  while (log.valid()) RETURN_IF_ERROR(log.Read(table->columns.size(), note));
  RETURN_IF_ERROR(log.status());
  return std::move(ids).Take();
}

absl::Status TableFeed::Check(Position position) const { return store_.state()->Check(position); }

void TableFeed::AwaitChange(Position after, std::stop_token stop) const {
  store_.AwaitChange(*rows_.schema().home, after.sequence, DeadlineAfter(absl::InfiniteDuration()),
                     std::move(stop));
}

}  // namespace rowloom::view
