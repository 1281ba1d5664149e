#include "rowloom/stats.h"

#include <algorithm>

#include "base/status.h"
#include "store/access.h"
#include "store/cell/payload.h"
#include "store/log/change_log.h"
#include "store/upkeep/upkeep.h"

namespace rowloom {
namespace {

using store::Schema;
using store::State;

absl::Status VerifyPayload(const store::ColumnSchema& column, RowId id, std::string_view payload,
                           Record& scratch) {
  for (store::PayloadFields fields(payload); fields.valid(); fields.Next()) {
    if (!column.Holds(fields.number())) return store::MalformedCell(id);
  }
  return store::ParseRow(id, payload, scratch.message());
}

absl::Status CountCells(const State& state, const Schema& table, bool verify, TableCounts& counts) {
  std::vector<ColumnCounts> columns(table.columns.size());
  Record scratch(table.type);
  store::CellCursor cells(*state.snapshot, *table.home->space);
  for (; cells.valid(); cells.Next()) {
    const auto column =
        std::ranges::find(table.columns, cells.column(), &store::ColumnSchema::name);
    store::StoredCell cell;
    if (column == table.columns.end() || !ParseCellValue(cells.value(), cell) ||
        cell.version > state.position.sequence) {
      return store::MalformedCell(cells.id());
    }
    ColumnCounts& count = columns[column - table.columns.begin()];
    ++(cell.tombstone ? count.tombstones : count.cells);
    count.payload_bytes += cell.payload.size();
    if (verify && column->live()) {
      RETURN_IF_ERROR(VerifyPayload(*column, cells.id(), cell.payload, scratch));
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].name = table.columns[i].name;
    if (table.columns[i].live()) counts.columns.push_back(columns[i]);
  }
  counts.rows = columns[0].cells;
  return cells.status();
}

absl::Status CountEvents(const store::Store& store, const State& state, const Schema& table,
                         TableCounts& counts) {
  store::LogCursor log(*state.snapshot, store.log(), table.home->number, {table.log_floor + 1});
  while (log.valid()) {
    counts.log_commits += log.point().chunk == 0 ? 1 : 0;
    counts.log_bytes += log.byte_size();
    RETURN_IF_ERROR(log.Read(table.columns.size(), [](RowId /*id*/, std::span<const int>) {}));
  }
  return log.status();
}

absl::StatusOr<TableStats> ReadTableStats(const std::shared_ptr<store::Store>& store,
                                          const State& state,
                                          const std::shared_ptr<const Schema>& table,
                                          StatsDepth depth) {
  TableStats stats{
      .name = table->name,
      .stored_bytes = store->engine().Weigh(*table->home->space, store::RowRange(0, -1)),
      .last_change = table->home->last_change,
      .log_floor = table->log_floor,
      .erased_rows = table->erased->size()};
  ASSIGN_OR_RETURN(stats.consumers, store::Access::MakeTable(store, table, {}).Consumers());
  if (depth == StatsDepth::kQuick) return stats;
  TableCounts& counts = stats.counts.emplace();
  RETURN_IF_ERROR(CountCells(state, *table, depth == StatsDepth::kVerify, counts));
  RETURN_IF_ERROR(CountEvents(*store, state, *table, counts));
  return stats;
}

}  // namespace

absl::StatusOr<DatabaseStats> ReadStats(const Database& database, StatsDepth depth) {
  const std::shared_ptr<store::Store>& store = store::Access::StoreOf(database);
  if (depth == StatsDepth::kVerify) RETURN_IF_ERROR(store->engine().Verify());

  const std::shared_ptr<const State> state = store->state();
  const kv::Usage engine = store->engine().usage();
  const store::RowCache::Usage cache = store->cache().usage();
  const store::Counters& counters = store->counters();
  DatabaseStats stats{.position = state->position,
                      .disk_bytes = engine.disk_bytes,
                      .memory_bytes = engine.buffer_bytes + engine.index_bytes + cache.bytes,
                      .memory_budget = store->options().memory_bytes,
                      .activity = {.commits = counters.commits,
                                   .syncs = counters.syncs,
                                   .failed_commits = counters.failed_commits,
                                   .refused_writes = counters.refused_writes,
                                   .expired_cells = counters.expired_cells,
                                   .row_cache_hits = cache.hits,
                                   .row_cache_misses = cache.misses},
                      .maintenance = store->upkeep().status()};
  for (const auto& [name, table] : *state->catalog) {
    absl::StatusOr<TableStats> read = ReadTableStats(store, *state, table, depth);
    RETURN_IF_ERROR(Annotate(read.status(), "table ", Quoted(name)));
    stats.tables.push_back(*std::move(read));
  }
  return stats;
}

}  // namespace rowloom
