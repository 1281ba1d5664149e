#include "view/table_feed.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status.h"
#include "rule/row_filter.h"
#include "store/log/consumers.h"
#include "store/log/id_collector.h"

namespace rowloom::view {
namespace {

bool IsFull(const DocumentBatch& batch) {
  constexpr size_t kRows = 4096;
  constexpr size_t kBytes = size_t{1} << 20;
  return batch.size() + batch.deletions().size() >= kRows || batch.byte_size() >= kBytes;
}

// A saved view, crowd or package may name columns that are no more. One that an adoption replaced
// stands for its successors, and one that was dropped reads as empty, unless it is the first.
absl::StatusOr<std::vector<int>> FindColumns(const store::Schema& schema,
                                             const std::vector<std::string>& names) {
  std::vector<int> columns;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) {
      return InvalidArgument("column ", Quoted(name), " is listed twice");
    }
    const auto former = schema.former_columns.find(name);
    const bool replaced = former != schema.former_columns.end() && !schema.FindColumn(name).ok();
    for (const std::string& current : replaced ? former->second : std::vector{name}) {
      const auto found = std::ranges::find(schema.columns, current, &store::ColumnSchema::name);
      if (found == schema.columns.end() || (columns.empty() && !found->live())) {
        return schema.FindColumn(current).status();
      }
      const int column = static_cast<int>(found - schema.columns.begin());
      if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    }
  }
  if (columns.empty()) return schema.FindColumn(names[0]).status();
  return columns;
}

absl::StatusOr<std::vector<int>> ResolveColumns(const store::Schema& schema,
                                                const std::vector<std::string>& names) {
  if (names.empty()) return schema.DefaultColumns();
  ASSIGN_OR_RETURN(const std::vector<int> listed, FindColumns(schema, names));
  std::vector<int> columns;
  for (const int column : listed) {
    const std::string& name = schema.columns[column].name;
    for (const int earlier : columns) {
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

// The rows of one state. Negative ids are last in key order and first in a feed's, so there are two
// walks.
class StateReader : public FeedReader {
 public:
  StateReader(std::shared_ptr<const TableFeed> feed, std::shared_ptr<const store::State> state)
      : feed_(std::move(feed)), state_(std::move(state)) {}

  Position position() const override { return state_->position; }

 protected:
  store::RowReader::Scanner& Walk(bool negative) {
    if (!walk_.has_value() || negative != in_negative_ids_) {
      in_negative_ids_ = negative;
      walk_.emplace(feed_->rows(), *state_, negative ? INT64_MIN : 0, negative ? -1 : INT64_MAX);
    }
    return *walk_;
  }

  const std::shared_ptr<const TableFeed> feed_;
  const std::shared_ptr<const store::State> state_;
  bool in_negative_ids_ = true;

 private:
  std::optional<store::RowReader::Scanner> walk_;
};

class SnapshotReader : public StateReader {
 public:
  using StateReader::StateReader;

  absl::StatusOr<DocumentBatch> Next() override {
    DocumentBatch batch;
    while (!IsFull(batch)) {
      store::RowReader::Scanner& rows = Walk(in_negative_ids_);
      ASSIGN_OR_RETURN(const bool found, rows.Next());
      if (found) {
        batch.Add({rows.id(), rows.wire()});
      } else if (in_negative_ids_) {
        Walk(/*negative=*/false);
      } else {
        break;
      }
    }
    return batch;
  }
};

class ChangesReader : public StateReader {
 public:
  ChangesReader(std::shared_ptr<const TableFeed> feed, std::shared_ptr<const store::State> state,
                std::vector<RowId> ids)
      : StateReader(std::move(feed), std::move(state)), ids_(std::move(ids)) {}

  absl::StatusOr<DocumentBatch> Next() override {
    DocumentBatch batch;
    for (; next_ < ids_.size() && !IsFull(batch); ++next_) {
      ASSIGN_OR_RETURN(const bool found, Add(ids_[next_], batch));
      if (!found) batch.AddDeletion(ids_[next_]);
    }
    return batch;
  }

 private:
  // A few rows were just written, and are in the row cache. Many came by a load, and would only
  // push other rows out of it.
  static constexpr size_t kMostRowsLookedUp = 16384;

  absl::StatusOr<bool> Add(RowId id, DocumentBatch& batch) {
    const size_t before = batch.size();
    if (ids_.size() <= kMostRowsLookedUp) {
      RETURN_IF_ERROR(feed_->rows().Read(*state_, {&id, 1}, [&](size_t, const auto&, auto& wire) {
        batch.Add({id, wire});
        return absl::OkStatus();
      }));
    } else {
      store::RowReader::Scanner& rows = Walk(id < 0);
      ASSIGN_OR_RETURN(const bool found, rows.Find(id));
      if (found) batch.Add({id, rows.wire()});
    }
    return batch.size() > before;
  }

  const std::vector<RowId> ids_;
  size_t next_ = 0;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const TableFeed>> TableFeed::Open(const TableHandle& table,
                                                                 const ViewOptions& options) {
  ASSIGN_OR_RETURN(const auto schema, store::Access::BindingOf(table)->CurrentSchema());
  ASSIGN_OR_RETURN(std::vector<int> columns, ResolveColumns(*schema, options.columns));

  FeedSource source{schema->home->identity, schema->name, options.columns, options.filter};
  if (options.columns.empty()) {
    for (const int column : columns) source.columns.push_back(schema->columns[column].name);
  }
  std::vector<const Field*> fields;
  for (const Field& field : schema->type.fields()) {
    const auto holds = [&](int column) { return schema->columns[column].Holds(field.number); };
    if (field.number == schema->id_field || std::ranges::any_of(columns, holds)) {
      fields.push_back(&field);
    }
  }

  store::RowTest test;
  if (!options.filter.empty()) {
    ASSIGN_OR_RETURN(rule::RowFilter filter, rule::RowFilter::Compile(options.filter, fields));
    test = [filter](std::string_view wire) mutable { return filter.Matches(wire); };
  }
  store::RowReader rows(schema, std::move(columns), store::RowReader::Defaults::kSpelledOut,
                        std::move(test));
  return std::make_shared<TableFeed>(table, std::move(rows), std::move(source), std::move(fields));
}

TableFeed::TableFeed(TableHandle table, store::RowReader rows, FeedSource source,
                     std::vector<const Field*> fields)
    : table_(std::move(table)),
      binding_(std::make_shared<store::Binding>(
          store::Binding{store::Access::BindingOf(table_)->store, std::move(rows)})),
      store_(*binding_->store),
      source_(std::move(source)),
      fields_(std::move(fields)) {}

absl::StatusOr<std::unique_ptr<FeedReader>> TableFeed::ReadSnapshot() const {
  return std::make_unique<SnapshotReader>(shared_from_this(), store_.state());
}

absl::StatusOr<std::unique_ptr<FeedReader>> TableFeed::ReadChanges(Position after) const {
  std::shared_ptr<const store::State> state = store_.state();
  RETURN_IF_ERROR(rows().schema().CheckUsable(state->tick));
  RETURN_IF_ERROR(state->Check(after));
  ASSIGN_OR_RETURN(std::vector<RowId> ids, ChangedIds(*state, after));
  return std::make_unique<ChangesReader>(shared_from_this(), std::move(state), std::move(ids));
}

absl::StatusOr<std::vector<RowId>> TableFeed::ChangedIds(const store::State& state,
                                                         Position after) const {
  const std::shared_ptr<const store::Schema> table = state.FindTable(source_.table);
  RETURN_IF_ERROR(store::CheckLogReaches(*table, after.sequence));
  store::IdCollector ids;
  const auto note = [&](RowId id, std::span<const int> columns) {
    if (std::ranges::find_first_of(columns, rows().columns()) != columns.end()) ids.Add(id);
  };

  store::LogCursor log(*state.snapshot, store_.log(), table->home->number, {after.sequence + 1});
  while (log.valid()) RETURN_IF_ERROR(log.Read(table->columns.size(), note));
  RETURN_IF_ERROR(log.status());
  return std::move(ids).Take();
}

absl::Status TableFeed::Check(Position position) const { return store_.state()->Check(position); }

void TableFeed::AwaitChange(Position after, std::stop_token stop) const {
  store_.AwaitChange(*rows().schema().home, after.sequence, DeadlineAfter(absl::InfiniteDuration()),
                     std::move(stop));
}

}  // namespace rowloom::view
