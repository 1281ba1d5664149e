#include "store/adopt.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/status.h"
#include "store/cell/cell_cursor.h"
#include "store/cell/row_encoder.h"
#include "store/cell/row_reader.h"
#include "store/schema/evolve.h"
#include "store/schema/translate.h"
#include "store/write/writer.h"

namespace rowloom::store {
namespace {

// The table's own columns and id field, where the options name none.
TableOptions WithDefaults(TableOptions options, const Schema& old, const RecordType& type) {
  const Translator names(old.type, type);
  const auto name_in_type = [&](int number) {
    const Field* field = number == 0 ? nullptr : names.Counterpart(*old.type.FieldByNumber(number));
    return field == nullptr ? "" : field->name;
  };
  if (options.id_field.empty()) options.id_field = name_in_type(old.id_field);
  if (!options.columns.empty() ||
      (old.columns.size() == 1 && old.columns[0].name == kDefaultColumn)) {
    return options;
  }
  for (const ColumnSchema& column : old.columns) {
    if (!column.live()) continue;
    ColumnOptions& kept = options.columns.emplace_back(ColumnOptions{.name = column.name});
    for (const int number : column.fields) {
      if (std::string name = name_in_type(number); !name.empty()) kept.fields.push_back(name);
    }
  }
  return options;
}

absl::StatusOr<Schema> AdoptedSchema(const Schema& old, const RecordType& type,
                                     const TableOptions& options) {
  ASSIGN_OR_RETURN(const SchemaRequest request,
                   ResolveOptions(nullptr, old.name, type, WithDefaults(options, old, type)));
  const absl::StatusOr<std::optional<Schema>> created = Evolve(nullptr, request);
  RETURN_IF_ERROR(created.status());
  Schema schema = **created;
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    const absl::StatusOr<int> same = old.FindColumn(schema.columns[i].name);
    if (same.ok() && !request.columns[i].expire_after.has_value()) {
      schema.columns[i].expire_after = old.columns[*same].expire_after;
    }
  }
  schema.retention = request.retention.value_or(old.retention);
  schema.home = std::make_shared<TableHome>();
  schema.home->number = old.home->number;
  schema.home->identity = old.home->identity;
  schema.home->space = old.home->space;
  return schema;
}

// Turns the cells of a row into those of the adopted schema.
class RowRewriter {
 public:
  RowRewriter(const Schema& old, const Schema& fresh)
      : old_(old), fresh_(fresh), translator_(old.type, fresh.type), scratch_(fresh.type) {}

  // A field goes to the column of the same name if that holds it, and else to the first that does.
  absl::Status Route() {
    std::map<std::pair<int, int>, std::string_view> sources;  // Of each new column's each field.
    for (const ColumnSchema& column : old_.columns) {
      auto& routes = routes_[column.name];
      for (const int number : column.fields) {
        const Field* field = translator_.Counterpart(*old_.type.FieldByNumber(number));
        // Without a counterpart, the first value that is met fails the translation.
        const std::optional<int> home = field == nullptr ? 0 : Destination(column, *field);
        if (!home.has_value()) {
          return InvalidArgument("no declared column holds field ", Quoted(field->name));
        }
        routes[*home].push_back(number);
        if (field == nullptr) continue;
        const auto [source, is_new] = sources.try_emplace({*home, field->number}, column.name);
        if (is_new) continue;
        return InvalidArgument("columns ", Quoted(source->second), " and ", Quoted(column.name),
                               " both hold field ", Quoted(field->name), "; declare both of them");
      }
    }
    routes_[old_.columns[0].name][0];  // A row that existed still does.
    return absl::OkStatus();
  }

  // The old columns that are no more, each with those that take its fields.
  std::map<std::string, std::vector<std::string>> Successors() const {
    std::map<std::string, std::vector<std::string>> successors;
    for (const auto& [name, routes] : routes_) {
      if (fresh_.FindColumn(name).ok()) continue;
      std::vector<std::string>& names = successors[name];
      for (const auto& [column, numbers] : routes) names.push_back(fresh_.columns[column].name);
    }
    return successors;
  }

  // Rewrites the row under the cursor, and moves past it.
  absl::Status Rewrite(CellCursor& cells, uint64_t version, kv::Run& run) {
    const RowId id = cells.id();
    std::map<std::string, std::string> values;  // By column; empty for a cell that must go.
    std::map<int, std::pair<StoredCell, std::string>> drafts;
    for (; cells.valid() && cells.id() == id; cells.Next()) {
      StoredCell cell;
      if (!ParseCellValue(cells.value(), cell)) return MalformedCell(id);
      const std::string column(cells.column());
      values[column];
      for (const auto& [destination, numbers] : routes_[column]) {
        auto& [draft, wire] = drafts.try_emplace(destination, cell, "").first->second;
        draft.tombstone &= cell.tombstone;
        draft.write_time = std::max(draft.write_time, cell.write_time);
        draft.source_version = std::max(draft.source_version, cell.source_version);
        const auto wanted = [&](int number) { return std::ranges::count(numbers, number) > 0; };
        RETURN_IF_ERROR(Annotate(translator_.Translate(cell.payload, wanted, wire), "row ", id));
      }
    }

    for (auto& [column, cell] : drafts) {
      auto& [draft, wire] = cell;
      std::string payload;
      RETURN_IF_ERROR(ParseRow(id, wire, scratch_.message()));
      RETURN_IF_ERROR(
          EncodeRow(fresh_, {&column, 1}, id, scratch_.message(), nullptr, {&payload, 1}));
      draft.payload = payload;
      draft.version = version;
      AppendCellValue(values[fresh_.columns[column].name], draft);
    }
    for (const auto& [column, value] : values) {
      const std::string key = CellKey(id, column);
      RETURN_IF_ERROR(value.empty() ? run.Remove(key) : run.Add(key, value));
    }
    return absl::OkStatus();
  }

 private:
  std::optional<int> Destination(const ColumnSchema& from, const Field& field) const {
    std::optional<int> first;
    for (int i = 0; i < std::ssize(fresh_.columns); ++i) {
      if (!fresh_.columns[i].Holds(field.number)) continue;
      if (fresh_.columns[i].name == from.name) return i;
      if (!first.has_value()) first = i;
    }
    return first;
  }

  const Schema& old_;
  const Schema& fresh_;
  Translator translator_;
  Record scratch_;
  // For each old column, the numbers of its fields that go to each new one.
  std::map<std::string, std::map<int, std::vector<int>>> routes_;
};

absl::Status Adopt(Store& store, Watch& watch, const RecordType& type,
                   const TableOptions& options) {
  const std::shared_ptr<const State> start = watch.TakeStart();
  const std::shared_ptr<const Schema> old = start->FindTable(watch.scope().table);
  if (!old->type.inferred()) return absl::OkStatus();  // Another thread came first.
  ASSIGN_OR_RETURN(Schema fresh, AdoptedSchema(*old, type, options));
  RowRewriter rewriter(*old, fresh);
  RETURN_IF_ERROR(rewriter.Route());
  ASSIGN_OR_RETURN(const TempFolder scratch, store.NewScratchFolder());

  // The event names every row with all columns, for the log starts anew with their indexes.
  std::vector<int> all_columns(fresh.columns.size());
  for (size_t i = 0; i < all_columns.size(); ++i) all_columns[i] = static_cast<int>(i);
  IdCollector ids;
  const std::unique_ptr<kv::Run> bulk = store.engine().NewRun(scratch.path());
  CellCursor cells(*start->snapshot, *old->home->space);
  while (cells.valid()) {
    ids.Add(cells.id());
    RETURN_IF_ERROR(rewriter.Rewrite(cells, start->position.sequence + 1, *bulk));
  }
  RETURN_IF_ERROR(cells.status());
  RETURN_IF_ERROR(bulk->Finish());

  Gate gate = store.writer().CloseGate();
  const std::shared_ptr<const Schema> latest = gate.state().FindTable(old->name);
  if (latest->columns != old->columns)
    return Unavailable("its columns changed meanwhile; try again");
  std::vector<RowId> touched = watch.Touched("");
  std::ranges::sort(touched, {}, KeyOrder);
  const std::unique_ptr<kv::Run> late = store.engine().NewRun(scratch.path());
  CellCursor late_cells(*gate.state().snapshot, *old->home->space);
  for (const RowId id : touched) {
    late_cells.SkipTo(id);
    if (!late_cells.valid() || late_cells.id() != id) continue;
    ids.Add(id);
    RETURN_IF_ERROR(rewriter.Rewrite(late_cells, gate.next_sequence(), *late));
  }
  RETURN_IF_ERROR(late_cells.status());
  RETURN_IF_ERROR(late->Finish());

  Schema adopted = fresh;
  adopted.views = latest->views;
  adopted.former_columns = rewriter.Successors();
  adopted.purged_before = latest->purged_before;
  adopted.erased = latest->erased;
  adopted.log_floor = old->home->last_change;
  EventWriter event(store.Now());
  event.AddSilentChange();
  for (const RowId id : std::move(ids).Take()) event.Add(id, all_columns);
  ASSIGN_OR_RETURN(const auto staged, gate.StageSchema(std::move(adopted)));
  gate.Advance();
  gate.StageEvent(*staged, event);
  return gate.CommitRuns(*staged, {bulk.get(), late.get()}, scratch.path());
}

}  // namespace

absl::Status AdoptTable(Store& store, std::string_view table, const RecordType& type,
                        const TableOptions& options) {
  const std::shared_ptr<const Schema> current = store.state()->FindTable(table);
  if (current == nullptr || !current->type.inferred() || type.inferred()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto watch, Watch::Start(store, {.table = std::string(table)}));
  return Annotate(Adopt(store, *watch, type, options), "message ", type.name(),
                  " cannot adopt table ", Quoted(table));
}

}  // namespace rowloom::store
