#include "store/write/writer.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "base/hash.h"
#include "base/status.h"

namespace rowloom::store {
namespace {

// The cells that one group of requests writes. Each request sees those before it.
class GroupCommit {
 public:
  GroupCommit(Store& store, Gate& gate)
      : gate_(gate), now_(store.Now()), batch_(store.engine().NewBatch()) {}

  // Stages all of a request or nothing of it. `is_last` spares the cost of remembering its cells.
  absl::Status Stage(const Schema& table, std::span<const CellWrite> writes,
                     std::span<LoadWatch* const> watches, bool is_last) {
    absl::InlinedVector<StagedCell, 4> cells;
    for (const CellWrite& write : writes) {
      const bool all = write.column == CellWrite::kAllColumns;
      const int end = all ? static_cast<int>(table.columns.size()) : write.column + 1;
      for (int column = all ? 0 : write.column; column < end; ++column) {
        StagedCell& cell = cells.emplace_back(StagedCell{.id = write.id, .column = column});
        RETURN_IF_ERROR(Decide(table, write, cell));
      }
    }

    gate_.StageEvent(table, EventOf(cells));
    for (StagedCell& cell : cells) {
      batch_->Put(*table.home->space, cell.key, cell.value);
      if (!is_last) pending_[{table.home->number, cell.id, cell.column}] = std::move(cell.value);
      has_cells_ = true;
    }
    for (LoadWatch* watch : watches) {
      if (watch->table != table.name) continue;
      for (const CellWrite& write : writes) {
        if (write.column == CellWrite::kAllColumns ||
            table.columns[write.column].name == watch->column) {
          watch->touched.Add(write.id);
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status Commit() { return has_cells_ ? gate_.CommitBatch(*batch_) : absl::OkStatus(); }

 private:
  struct StagedCell {
    RowId id;
    int column;
    std::string key;
    std::string value;
    Outcome outcome = Outcome::kUnchanged;
  };

  absl::Status Decide(const Schema& table, const CellWrite& write, StagedCell& cell) const {
    const std::string& column = table.columns[cell.column].name;
    cell.key = CellKey(cell.id, column);
    const auto commit = [&](const std::optional<StoredCell>& old) {
      const Stamp stamp{.version = gate_.next_sequence(), .write_time = now_};
      cell.outcome = CommitCell(old, write.mutation, write.guard, stamp, cell.value);
    };
    bool found = false;
    const auto commit_over = [&](size_t /*index*/, std::string_view value) {
      StoredCell old;
      if (!ParseCellValue(value, old)) return MalformedCell(cell.id);
      found = true;
      commit(old);
      return absl::OkStatus();
    };

    const auto pending = pending_.find({table.home->number, cell.id, cell.column});
    const std::string_view key = cell.key;
    RETURN_IF_ERROR(pending != pending_.end()
                        ? commit_over(0, pending->second)
                        : gate_.state()->snapshot->Get(*table.home->space, {&key, 1}, commit_over));
    if (!found) commit(std::nullopt);

    if (cell.outcome == Outcome::kMalformed) return MalformedCell(cell.id);
    if (cell.outcome != Outcome::kRefused) return absl::OkStatus();
    return Aborted("row ", cell.id, ", column ", Quoted(column),
                   write.guard.absent ? ", already exists" : ", is not as the condition expects");
  }

  static EventWriter EventOf(std::span<const StagedCell> cells) {
    EventWriter event;
    absl::InlinedVector<int, 8> columns;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (IsChange(cells[i].outcome)) columns.push_back(cells[i].column);
      const bool row_ends = i + 1 == cells.size() || cells[i + 1].id != cells[i].id;
      if (row_ends && !columns.empty()) {
        event.Add(cells[i].id, columns);
        columns.clear();
      }
    }
    return event;
  }

  Gate& gate_;
  const int64_t now_;
  const std::unique_ptr<kv::Batch> batch_;
  absl::flat_hash_map<std::tuple<uint32_t, RowId, int>, std::string> pending_;
  bool has_cells_ = false;
};

}  // namespace

struct Writer::Request {
  const Schema& table;
  std::span<const CellWrite> writes;
  absl::Status status;
  Position position;
  bool done = false;  // Guarded by queue_mutex_.
};

Writer::Writer(Store& store, uint64_t head)
    : store_(store), sequencer_{.epoch = RandomIdentity(), .first_sequence = head + 1} {}

absl::StatusOr<Position> Writer::Write(const Schema& table, std::span<const CellWrite> writes) {
  Request request{.table = table, .writes = writes};
  std::unique_lock lock(queue_mutex_);
  queue_.push_back(&request);
  group_done_.wait(lock, [&] { return request.done || !has_leader_; });
  if (!request.done) {
    has_leader_ = true;
    const absl::InlinedVector<Request*, 16> group(queue_.begin(), queue_.end());
    queue_.clear();
    lock.unlock();
    CommitGroup(group);
    lock.lock();
    for (Request* member : group) member->done = true;
    has_leader_ = false;
    group_done_.notify_all();
  }
  if (!request.status.ok()) return request.status;
  return request.position;
}

void Writer::CommitGroup(std::span<Request* const> group) {
  Gate gate = CloseGate();
  GroupCommit commit(store_, gate);
  for (Request* request : group) {
    const Schema& table = *gate.state()->catalog->find(request->table.name)->second;
    request->status = commit.Stage(table, request->writes, watches_, request == group.back());
    request->position = gate.position();
  }
  // A refusal may rest on a write of this group, so it falls with the group.
  if (const absl::Status status = commit.Commit(); !status.ok()) {
    for (Request* request : group) request->status = status;
  }
}

absl::StatusOr<std::shared_ptr<const Schema>> Writer::ChangeSchema(
    std::string_view table,
    absl::FunctionRef<absl::StatusOr<std::optional<Schema>>(const Schema*)> change) {
  Gate gate = CloseGate();
  std::shared_ptr<const Schema> schema = gate.state()->FindTable(table);
  ASSIGN_OR_RETURN(std::optional<Schema> changed, change(schema.get()));
  if (!changed.has_value()) return schema;
  ASSIGN_OR_RETURN(schema, gate.StageSchema(*std::move(changed)));
  RETURN_IF_ERROR(gate.CommitBatch(*store_.engine().NewBatch()));
  return schema;
}

absl::Status Writer::StartWatch(LoadWatch& watch) {
  const auto in_the_way = [&](const LoadWatch* other) {
    return other->table == watch.table &&
           (other->column == watch.column || (other->extends_schema && watch.extends_schema));
  };
  std::unique_lock lock(sequencer_.mutex);
  for (const LoadWatch* other : watches_) {
    if (in_the_way(other) && other->thread == watch.thread) {
      return FailedPrecondition("this thread is already loading column ", Quoted(other->column),
                                " of table ", Quoted(other->table), "; commit that load first");
    }
  }
  watch_ended_.wait(lock, [&] { return std::ranges::none_of(watches_, in_the_way); });
  watches_.push_back(&watch);
  watch.start = store_.state();
  return absl::OkStatus();
}

void Writer::EndWatch(LoadWatch& watch) {
  const std::lock_guard lock(sequencer_.mutex);
  std::erase(watches_, &watch);
  watch_ended_.notify_all();
}

}  // namespace rowloom::store
