#include "store/upkeep/sweep.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status.h"
#include "store/cell/cell_cursor.h"
#include "store/log/consumers.h"
#include "store/write/writer.h"

namespace rowloom::store {
namespace {

constexpr size_t kCellsPerCommit = 512;

absl::Status Stopped() { return absl::CancelledError("the database is closing"); }

struct Verdict {
  Mutation::Kind kind;
  Guard guard;  // Spares a cell that has been written since the snapshot.
};

using Judge = absl::FunctionRef<std::optional<Verdict>(const ColumnSchema&, const StoredCell&)>;

// Returns the number of verdicts that were carried out.
absl::StatusOr<uint64_t> Sweep(Store& store, const Schema& table, std::stop_token stop,
                               Judge judge) {
  const std::shared_ptr<const State> state = store.state();
  RETURN_IF_ERROR(table.CheckUsable(state->tick));
  uint64_t done = 0;
  CellWrites writes;
  const auto commit = [&]() -> absl::Status {
    if (writes.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto written, store.writer().Write(std::exchange(writes, {})));
    done += written.cells;
    return absl::OkStatus();
  };

  CellCursor cells(*state->snapshot, *table.home->space);
  for (; cells.valid(); cells.Next()) {
    if (stop.stop_requested()) return Stopped();
    const auto column = std::ranges::find(table.columns, cells.column(), &ColumnSchema::name);
    if (column == table.columns.end()) continue;
    StoredCell cell;
    if (!ParseCellValue(cells.value(), cell)) return MalformedCell(cells.id());
    std::optional<Verdict> verdict = judge(*column, cell);
    if (!verdict.has_value()) continue;
    writes.push_back({.table = &table,
                      .id = cells.id(),
                      .column = static_cast<int>(column - table.columns.begin()),
                      .kind = verdict->kind,
                      .guard = std::move(verdict->guard),
                      .skip_if_refused = true});
    if (writes.size() == kCellsPerCommit) RETURN_IF_ERROR(commit());
  }
  RETURN_IF_ERROR(cells.status());
  RETURN_IF_ERROR(commit());
  return done;
}

int64_t SaturatingAdd(int64_t time, int64_t age) {
  return time > INT64_MAX - age ? INT64_MAX : time + age;
}

bool IsDropping(const ColumnSchema& column) { return column.life == ColumnSchema::Life::kDropping; }

}  // namespace

absl::StatusOr<Expiry> ExpireCells(Store& store, const Schema& table, std::stop_token stop) {
  const int64_t now = store.Now();
  Expiry expiry;
  for (const ColumnSchema& column : table.columns) {
    if (column.expire_after == 0) continue;
    expiry.next_due = std::min(expiry.next_due, SaturatingAdd(now, column.expire_after));
  }
  if (std::ranges::none_of(table.columns, &ColumnSchema::expire_after)) return expiry;

  const auto judge = [&](const ColumnSchema& column, const StoredCell& cell) {
    std::optional<Verdict> verdict;
    if (column.expire_after == 0 || cell.tombstone) return verdict;
    if (const int64_t due = SaturatingAdd(cell.write_time, column.expire_after); due > now) {
      expiry.next_due = std::min(expiry.next_due, due);
    } else {
      verdict = {Mutation::Kind::kDelete,
                 {.version = cell.version, .written_before = cell.write_time + 1}};
    }
    return verdict;
  };
  ASSIGN_OR_RETURN(expiry.cells, Sweep(store, table, std::move(stop), judge));
  store.counters().expired_cells += expiry.cells;
  return expiry;
}

absl::Status FinishDrops(Store& store, const Schema& table, std::stop_token stop) {
  if (std::ranges::none_of(table.columns, IsDropping)) return absl::OkStatus();
  const auto judge = [](const ColumnSchema& column, const StoredCell& /*cell*/) {
    return IsDropping(column) ? std::optional(Verdict{Mutation::Kind::kPurge}) : std::nullopt;
  };
  RETURN_IF_ERROR(Sweep(store, table, std::move(stop), judge).status());
  const auto mark_dropped = [&](Schema& schema, Gate& /*gate*/) {
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (IsDropping(table.columns[i])) schema.columns[i].life = ColumnSchema::Life::kDropped;
    }
    return absl::OkStatus();
  };
  return store.writer().EditSchema(table, mark_dropped).status();
}

absl::StatusOr<uint64_t> RemoveTombstones(Store& store, const Schema& table, int64_t before) {
  return Sweep(store, table, {}, [&](const ColumnSchema& /*column*/, const StoredCell& cell) {
    const Verdict purge{Mutation::Kind::kPurge, {.absent = true, .written_before = before}};
    return cell.tombstone && cell.write_time < before ? std::optional(purge) : std::nullopt;
  });
}

absl::StatusOr<uint64_t> TrimLog(Store& store, const Schema& table, std::stop_token stop) {
  const std::shared_ptr<const State> state = store.state();
  const auto read_log = [&] {
    return LogCursor(*state->snapshot, store.log(), table.home->number, {table.log_floor + 1});
  };
  uint64_t bytes = 0;
  LogCursor log = read_log();
  for (; log.valid(); log.Skip()) {
    if (stop.stop_requested()) return Stopped();
    bytes += log.byte_size();
  }
  RETURN_IF_ERROR(log.status());

  ASSIGN_OR_RETURN(const auto consumers, ReadConsumers(store, *state, table.name));
  uint64_t read_by_all = UINT64_MAX;
  for (const auto& [name, position] : consumers) {
    // One that has fallen off the log starts again from a snapshot, and needs nothing from it.
    if (position.sequence >= table.log_floor)
      read_by_all = std::min(read_by_all, position.sequence);
  }

  const Retention& keep = table.retention;
  const int64_t now = store.Now();
  uint64_t floor = table.log_floor;
  uint64_t events = 0;
  for (log = read_log(); log.valid(); log.Skip()) {
    if (const uint64_t sequence = log.point().sequence; sequence != floor) {
      const absl::Duration age = absl::Microseconds(now) - absl::Microseconds(log.time());
      const bool held = sequence > read_by_all && age <= keep.held_age && bytes <= keep.held_bytes;
      if (held || (age <= keep.age && bytes <= keep.bytes)) break;
      floor = sequence;
      ++events;
    }
    bytes -= log.byte_size();
  }
  RETURN_IF_ERROR(log.status());
  if (events == 0) return 0;

  const auto trim = [&](Schema& schema, Gate& gate) {
    gate.StageLogFloor(schema, floor);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(store.writer().EditSchema(table, trim).status());
  return events;
}

}  // namespace rowloom::store
