// A load builds its run against a snapshot, while the write path notes the cells that are touched
// since. It then holds the gate just long enough to ingest that run, the touched cells' live
// values over it, and the event, together.

#include "store/bulk_load.h"

#include <algorithm>
#include <utility>

#include "base/external_sorter.h"
#include "base/status.h"
#include "store/access.h"
#include "store/layout.h"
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
  Impl(std::shared_ptr<Store> store, std::unique_ptr<LoadWatch> watch, LoadOptions options,
       TempFolder scratch)
      : store_(std::move(store)),
        options_(std::move(options)),
        scratch_(std::move(scratch)),
        sorter_(scratch_.path(), store_->options().cache_bytes),
        watch_(std::move(watch)),
        start_(std::move(watch_->start)),
        table_(start_->FindTable(watch_->table)),
        // A cell that the load writes was last written at the snapshot or before, and will next be
        // written after the load's own commit. So this version is unique to it.
        stamp_{.version = start_->position.sequence + 1, .write_time = store_->Now()} {
    if (table_ == nullptr) return;
    existing_ = {.type = table_->type, .id_field = table_->id_field};
    if (const absl::StatusOr<int> column = table_->FindColumn(watch_->column); column.ok()) {
      existing_->column_fields = table_->columns[*column].fields;
    }
  }

  ~Impl() { store_->writer().EndWatch(*watch_); }

  const std::optional<LoadSchema>& existing() const { return existing_; }
  const Path& scratch_folder() const { return scratch_.path(); }

  absl::Status Add(RowId id, std::string_view payload, std::span<const int> cleared) {
    if (payload.size() > kMaxPayloadSize) {
      return InvalidArgument("row ", id, " is over the limit of ", kMaxPayloadSize, " bytes");
    }
    PackRecord(payload, cleared, record_);
    return sorter_.Add(KeyOrder(id), record_);
  }

  absl::StatusOr<LoadReport> Commit(const LoadSchema& schema) {
    const SchemaRequest request{
        watch_->table, schema.type, schema.id_field, {{watch_->column, schema.column_fields}}};
    RETURN_IF_ERROR(Evolve(table_.get(), request).status());  // Fails before the long part.

    std::optional<CellCursor> old_cells;
    if (table_ != nullptr) old_cells.emplace(*start_->snapshot, *table_->home->space);
    const std::unique_ptr<kv::Run> run = store_->engine().NewRun(scratch_.path());
    LoadMerge merge(std::move(old_cells), watch_->column, options_, stamp_, *run);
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
    std::shared_ptr<const Schema> table = gate.state()->FindTable(watch_->table);
    ASSIGN_OR_RETURN(std::optional<Schema> evolved, Evolve(table.get(), request));
    if (evolved.has_value()) {
      ASSIGN_OR_RETURN(table, gate.StageSchema(*std::move(evolved)));
    }
    ASSIGN_OR_RETURN(const int column, table->FindColumn(watch_->column));

    const std::vector<RowId> touched = std::move(watch_->touched).Take();
    const std::unique_ptr<kv::Run> survivors = store_->engine().NewRun(scratch_.path());
    EventWriter event;
    for (size_t i = 0; i < merge.ids().size(); ++i) {
      const RowId id = merge.ids()[i];
      if (std::ranges::binary_search(touched, id)) {
        ++report_.spared;
        RETURN_IF_ERROR(CopyLiveCell(*gate.state(), *table, id, *survivors));
        continue;
      }
      event.Add(id, {&column, 1});
      const Outcome outcome = merge.outcomes()[i];
      ++(outcome == Outcome::kAdded     ? report_.added
         : outcome == Outcome::kChanged ? report_.changed
                                        : report_.deleted);
    }
    RETURN_IF_ERROR(survivors->Finish());

    gate.StageEvent(*table, event);
    report_.position = gate.position();
    const kv::Space* space = table->home->space;
    return gate.CommitRuns({{space, &run}, {space, survivors.get()}}, scratch_.path());
  }

  absl::Status CopyLiveCell(const State& state, const Schema& table, RowId id, kv::Run& run) const {
    const std::string key = CellKey(id, watch_->column);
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
  const std::unique_ptr<LoadWatch> watch_;
  const std::shared_ptr<const State> start_;
  const std::shared_ptr<const Schema> table_;  // As of start_; null for a new table.
  const Stamp stamp_;
  std::optional<LoadSchema> existing_;
  std::string record_;
  LoadReport report_;
};

absl::StatusOr<BulkLoad> BulkLoad::Begin(const Database& database, std::string_view table,
                                         std::string_view column, LoadOptions options,
                                         SchemaUse schema_use) {
  RETURN_IF_ERROR(CheckName("table", table));
  RETURN_IF_ERROR(CheckName("column", column));
  const Path scratch_home = database.folder() / kScratchFolder;
  RETURN_IF_ERROR(CreateFolders(scratch_home));
  ASSIGN_OR_RETURN(TempFolder scratch, TempFolder::Create(scratch_home, "load-"));
  const std::shared_ptr<Store>& store = Access::StoreOf(database);
  auto watch =
      std::make_unique<LoadWatch>(LoadWatch{.table = std::string(table),
                                            .column = std::string(column),
                                            .extends_schema = schema_use == SchemaUse::kExtends});
  RETURN_IF_ERROR(store->writer().StartWatch(*watch));
  return BulkLoad(
      std::make_unique<Impl>(store, std::move(watch), std::move(options), std::move(scratch)));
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
