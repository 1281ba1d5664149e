// A load builds its run against a snapshot, while the write path notes the cells that are touched
// since. It then holds the gate just long enough to ingest that run, the touched cells' live
// values over it, and the event, together.

#include "store/bulk_load.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/external_sorter.h"
#include "base/status.h"
#include "store/access.h"
#include "store/schema/evolve.h"
#include "store/write/load_merge.h"
#include "store/write/writer.h"

namespace rowloom::store {
namespace {

constexpr uint64_t kRowsPerProgressCall = 8192;

// A record in the sorter: varint N | N varint numbers of cleared fields | payload.
void PackRecord(std::string_view payload, std::span<const int> cleared, std::string& out) {
  out.clear();
  AppendVarint(out, cleared.size());
  for (const int number : cleared) AppendVarint(out, number);
  out.append(payload);
}

// Leaves the payload in `record`.
bool UnpackRecord(std::string_view& record, std::vector<int>& cleared) {
  cleared.clear();
  uint64_t count = 0;
  if (!ConsumeVarint(record, count)) return false;
  for (uint64_t number = 0; count > 0; --count) {
    if (!ConsumeVarint(record, number)) return false;
    cleared.push_back(static_cast<int>(number));
  }
  return true;
}

}  // namespace

class BulkLoad::Impl {
 public:
  Impl(std::shared_ptr<Store> store, std::unique_ptr<Watch> watch, LoadOptions options,
       TempFolder scratch)
      : store_(std::move(store)),
        options_(std::move(options)),
        scratch_(std::move(scratch)),
        sorter_(scratch_.path(), store_->budget().load),
        watch_(std::move(watch)),
        start_(watch_->TakeStart()),
        table_(start_->FindTable(table_name_)),
        // A cell that the load writes was last written at the snapshot or before, and will next be
        // written after the load's own commit. So this version is unique to it.
        stamp_{.version = start_->position.sequence + 1, .write_time = store_->Now()} {
    if (table_ != nullptr) {
      existing_ = {.type = table_->type, .id_field = table_->id_field};
      const absl::StatusOr<int> named = table_->FindColumn(column_);
      for (const int index : named.ok()        ? std::vector{*named}
                             : column_.empty() ? table_->DefaultColumns()
                                               : std::vector<int>()) {
        const ColumnSchema& column = columns_.emplace_back(table_->columns[index]);
        std::ranges::copy(column.fields, std::back_inserter(existing_->column_fields));
      }
    }
    if (columns_.empty()) columns_.push_back({.name = column_});
  }

  // What can be refused before any input is read.
  absl::Status Check() const {
    if (table_ == nullptr) return CheckName("column", column_);
    const absl::Status column = table_->FindColumn(column_).status();
    if (!absl::IsNotFound(column)) RETURN_IF_ERROR(column);
    if (!table_->purged_before.has_value()) return absl::OkStatus();

    const absl::Time horizon = absl::FromUnixMicros(*table_->purged_before);
    if (options_.as_of.has_value() ? *options_.as_of >= horizon
                                   : options_.mode != LoadMode::kBackfill) {
      return absl::OkStatus();
    }
    return FailedPrecondition("table ", Quoted(table_->name), " has forgotten its deletes before ",
                              absl::FormatTime(horizon, absl::UTCTimeZone()),
                              ", so older input could bring rows back; state the input's age as a "
                              "time to load it as of, no earlier than that");
  }

  const std::optional<LoadSchema>& existing() const { return existing_; }
  const Path& scratch_folder() const { return scratch_.path(); }

  absl::Status Add(RowId id, std::string_view payload, std::span<const int> cleared) {
    if (payload.size() > kMaxPayloadSize) {
      return InvalidArgument("row ", id, " is over the limit of ", kMaxPayloadSize, " bytes");
    }
    if (table_ != nullptr && table_->IsErased(id)) {
      ++report_.erased;
      return absl::OkStatus();
    }
    PackRecord(payload, cleared, record_);
    return sorter_.Add(KeyOrder(id), record_);
  }

  absl::StatusOr<LoadReport> Commit(const LoadSchema& schema) {
    SchemaRequest request{table_name_, schema.type, schema.id_field};
    if (!column_.empty()) request.columns = {{column_, schema.column_fields}};
    RETURN_IF_ERROR(Evolve(table_.get(), request).status());  // Fails before the long part.

    std::optional<CellCursor> old_cells;
    if (table_ != nullptr) old_cells.emplace(*start_->snapshot, *table_->home->space);
    const std::unique_ptr<kv::Run> run = store_->engine().NewRun(scratch_.path());
    LoadMerge merge(std::move(old_cells), columns_, options_, stamp_, *run);
    RETURN_IF_ERROR(MergeLastOfEachId(merge));
    RETURN_IF_ERROR(merge.Finish(schema.type));
    report_.unchanged = merge.unchanged();
    report_.spared = merge.refused();
    RETURN_IF_ERROR(Ingest(request, merge, *run));
    return report_;
  }

 private:
  absl::Status MergeLastOfEachId(LoadMerge& merge) {
    std::optional<uint64_t> held_key;
    std::string_view held;
    std::vector<int> cleared;
    uint64_t rows = 0;
    const auto release = [&] {
      if (!held_key.has_value()) return absl::OkStatus();
      if (!UnpackRecord(held, cleared)) return DataLoss("a sorted record is malformed");
      if (++rows % kRowsPerProgressCall == 0 && options_.progress) {
        options_.progress({.stage = "writing", .rows = rows});
      }
      return merge.Add(static_cast<RowId>(*held_key), held, cleared);
    };
    RETURN_IF_ERROR(sorter_.Drain([&](uint64_t key, std::string_view record) {
      if (key == held_key) {
        ++report_.duplicates;
      } else {
        RETURN_IF_ERROR(release());
      }
      held_key = key;
      held = record;
      return absl::OkStatus();
    }));
    return release();
  }

  absl::Status Ingest(const SchemaRequest& request, const LoadMerge& merge, kv::Run& run) {
    Gate gate = store_->writer().CloseGate();
    std::shared_ptr<const Schema> table = gate.state().FindTable(table_name_);
    ASSIGN_OR_RETURN(std::optional<Schema> evolved, Evolve(table.get(), request));
    if (evolved.has_value()) {
      ASSIGN_OR_RETURN(table, gate.StageSchema(*std::move(evolved)));
    }
    std::vector<int> indexes;
    std::vector<std::vector<RowId>> touched;
    for (const ColumnSchema& column : columns_) {
      ASSIGN_OR_RETURN(indexes.emplace_back(), table->FindColumn(column.name));
      touched.push_back(watch_->Touched(column.name));
    }

    const std::unique_ptr<kv::Run> survivors = store_->engine().NewRun(scratch_.path());
    EventWriter event(store_->Now());
    std::vector<int> changed;
    for (auto cell = merge.written().begin(); cell != merge.written().end();) {
      const RowId id = cell->id;
      // A row is added or deleted with its first cell, and otherwise changed with any.
      uint64_t* count = &report_.unchanged;
      changed.clear();
      for (; cell != merge.written().end() && cell->id == id; ++cell) {
        if (std::ranges::binary_search(touched[cell->column], id)) {
          if (changed.empty()) count = &report_.spared;
          RETURN_IF_ERROR(CopyLiveCell(gate.state(), *table,
                                       CellKey(id, columns_[cell->column].name), *survivors));
        } else if (cell->outcome != Outcome::kUnchanged) {
          if (changed.empty()) count = &report_.changed;
          if (cell->column == 0 && cell->outcome == Outcome::kAdded) count = &report_.added;
          if (cell->column == 0 && cell->outcome == Outcome::kDeleted) count = &report_.deleted;
          changed.push_back(indexes[cell->column]);
        }
      }
      ++*count;
      std::ranges::sort(changed);
      if (!changed.empty()) options_.silent ? event.AddSilentChange() : event.Add(id, changed);
    }
    RETURN_IF_ERROR(survivors->Finish());

    if (!event.empty()) {
      gate.Advance();
      gate.StageEvent(*table, event);
    }
    report_.position = gate.position();
    return gate.CommitRuns(*table, {&run, survivors.get()}, scratch_.path());
  }

  absl::Status CopyLiveCell(const State& state, const Schema& table, const std::string& key,
                            kv::Run& run) const {
    const std::string_view keys[] = {key};
    std::string value;
    RETURN_IF_ERROR(
        state.snapshot->Get(*table.home->space, keys, [&](size_t, std::string_view live) {
          value = live;
          return absl::OkStatus();
        }));
    // The row was deleted before this load made the column.
    if (value.empty()) AppendCellValue(value, {.write_time = store_->Now(), .tombstone = true});
    return run.Add(key, value);
  }

  const std::shared_ptr<Store> store_;
  const LoadOptions options_;
  const TempFolder scratch_;
  ExternalSorter sorter_;
  const std::unique_ptr<Watch> watch_;
  const std::string& table_name_ = watch_->scope().table;
  const std::string& column_ = watch_->scope().column;
  const std::shared_ptr<const State> start_;
  const std::shared_ptr<const Schema> table_;  // As of start_; null for a new table.
  const Stamp stamp_;
  std::optional<LoadSchema> existing_;
  std::vector<ColumnSchema> columns_;
  std::string record_;
  LoadReport report_;
};

absl::StatusOr<BulkLoad> BulkLoad::Begin(const Database& database, std::string_view table,
                                         std::string_view column, LoadOptions options,
                                         SchemaUse schema_use) {
  RETURN_IF_ERROR(CheckName("table", table));
  if (!column.empty()) RETURN_IF_ERROR(CheckName("column", column));
  const std::shared_ptr<Store>& store = Access::StoreOf(database);
  ASSIGN_OR_RETURN(TempFolder scratch, store->NewScratchFolder());
  ASSIGN_OR_RETURN(std::unique_ptr<Watch> watch,
                   Watch::Start(*store, {.table = std::string(table),
                                         .column = std::string(column),
                                         .extends_schema = schema_use == SchemaUse::kExtends}));
  auto impl =
      std::make_unique<Impl>(store, std::move(watch), std::move(options), std::move(scratch));
  RETURN_IF_ERROR(impl->Check());
  return BulkLoad(std::move(impl));
}

BulkLoad::BulkLoad(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
BulkLoad::BulkLoad(BulkLoad&&) noexcept = default;
BulkLoad::~BulkLoad() = default;

const std::optional<LoadSchema>& BulkLoad::existing() const { return impl_->existing(); }

const Path& BulkLoad::scratch_folder() const { return impl_->scratch_folder(); }

absl::Status BulkLoad::Add(RowId id, std::string_view payload, std::span<const int> cleared) {
  return impl_->Add(id, payload, cleared);
}

absl::StatusOr<LoadReport> BulkLoad::Commit(const LoadSchema& schema) && {
  const std::unique_ptr<Impl> impl = std::move(impl_);
  return impl->Commit(schema);
}

}  // namespace rowloom::store
