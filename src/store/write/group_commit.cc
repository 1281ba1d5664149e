#include "store/write/group_commit.h"

#include <algorithm>
#include <ranges>

#include "base/status.h"
#include "store/cell/fetch.h"

namespace rowloom::store {
namespace {

std::string_view WhyRefused(const Guard& guard, const std::optional<StoredCell>& old) {
  if (guard.absent && old.has_value() && !old->tombstone) return "already exists";
  if (IsSuperseded(guard, old)) return "has seen that source version, or a later one";
  return "is not as the condition expects";
}

}  // namespace

GroupCommit::GroupCommit(Store& store, Gate& gate, const Watches& watches)
    : store_(store), gate_(gate), watches_(watches), now_(store.Now()) {}

absl::StatusOr<size_t> GroupCommit::Stage(std::span<const CellWrite> writes) {
  const size_t first = cells_.size();
  cells_.reserve(first + writes.size());
  for (const CellWrite& write : writes) {
    if (absl::Status staged = StageWrite(write); !staged.ok()) {
      cells_.erase(cells_.begin() + first, cells_.end());
      if (indexed_ > first) {
        latest_.clear();
        indexed_ = 0;
      }
      return staged;
    }
  }
  StageEvents(std::span(cells_).subspan(first));
  for (Watch* watch : watches_.active) {
    for (const CellWrite& write : writes) {
      // A row's delete also counts for a column that a load has yet to create.
      const bool all = write.column == CellWrite::kAllColumns;
      const Schema& table = *write.table;
      watch->Note(table.name, all ? std::string_view() : table.columns[write.column].name,
                  write.id);
    }
  }
  return cells_.size() - first;
}

absl::StatusOr<const Schema*> GroupCommit::CurrentSchema(const Schema& table) {
  if (last_table_ == nullptr || last_table_->home != table.home) {
    RETURN_IF_ERROR(table.CheckUsable(gate_.state().tick));
    last_table_ = gate_.state().catalog->find(table.name)->second.get();
  }
  return last_table_;
}

absl::Status GroupCommit::StageWrite(const CellWrite& write) {
  ASSIGN_OR_RETURN(const Schema* table, CurrentSchema(*write.table));
  if (write.column == CellWrite::kAllColumns) {
    for (int column = 0; column < std::ssize(table->columns); ++column) {
      if (table->columns[column].live()) RETURN_IF_ERROR(StageCell(*table, write, column));
    }
    return absl::OkStatus();
  }

  const ColumnSchema& column = table->columns[write.column];
  if (write.kind != Mutation::Kind::kPurge && !column.live()) {
    return table->FindColumn(column.name).status();
  }
  const bool adds = write.kind == Mutation::Kind::kPut || write.kind == Mutation::Kind::kPatch;
  if (adds && table->IsErased(write.id)) {
    return FailedPrecondition("row ", write.id, " of table ", Quoted(table->name),
                              " was erased, and must be readmitted before it is written again");
  }
  return StageCell(*table, write, write.column);
}

absl::Status GroupCommit::StageCell(const Schema& table, const CellWrite& write, int column) {
  StagedCell cell{.table = &table, .id = write.id, .column = column, .silent = write.silent};
  const auto decide = [&](size_t /*index*/, std::span<const std::string_view> values) {
    std::optional<StoredCell> old;
    if (!values[0].empty() && !ParseCellValue(values[0], old.emplace())) {
      return MalformedCell(write.id);
    }
    cell.outcome = CommitCell(old, {write.kind, write.payload, write.cleared}, write.guard,
                              {.version = gate_.next_sequence(), .write_time = now_}, cell.value);
    if (cell.outcome == Outcome::kMalformed) return MalformedCell(write.id);
    if (cell.outcome != Outcome::kRefused || write.skip_if_refused) return absl::OkStatus();
    ++store_.counters().refused_writes;
    return Aborted("row ", write.id, ", column ", Quoted(table.columns[column].name), ", ",
                   WhyRefused(write.guard, old));
  };

  if (const std::string* staged = FindStaged(cell.name())) {
    const std::string_view value = *staged;
    RETURN_IF_ERROR(decide(0, {&value, 1}));
  } else {
    RETURN_IF_ERROR(FetchCells(gate_.state(), table, {&write.id, 1}, {&column, 1},
                               Admission::kSometimes, decide));
  }
  if (cell.outcome != Outcome::kRefused) cells_.push_back(std::move(cell));
  return absl::OkStatus();
}

const std::string* GroupCommit::FindStaged(const CellName& name) {
  constexpr size_t kWorthAnIndex = 16;
  if (cells_.size() < kWorthAnIndex) {
    for (const StagedCell& cell : cells_ | std::views::reverse) {
      if (cell.name() == name) return &cell.value;
    }
    return nullptr;
  }
  if (indexed_ == 0) latest_.reserve(cells_.capacity());
  for (; indexed_ < cells_.size(); ++indexed_) latest_[cells_[indexed_].name()] = indexed_;
  const auto found = latest_.find(name);
  return found == latest_.end() ? nullptr : &cells_[found->second].value;
}

void GroupCommit::StageEvents(std::span<const StagedCell> cells) {
  absl::InlinedVector<const StagedCell*, 4> changed;
  for (const StagedCell& cell : cells) {
    if (IsChange(cell.outcome)) changed.push_back(&cell);
  }
  if (changed.empty()) return;
  std::ranges::sort(changed, {}, &StagedCell::name);

  gate_.Advance();
  for (auto cell = changed.begin(); cell != changed.end();) {
    const Schema* table = (*cell)->table;
    EventWriter event(now_);
    while (cell != changed.end() && (*cell)->table == table) {
      const RowId id = (*cell)->id;
      absl::InlinedVector<int, 8> columns;
      for (; cell != changed.end() && (*cell)->table == table && (*cell)->id == id; ++cell) {
        const bool repeats = !columns.empty() && columns.back() == (*cell)->column;
        if (!(*cell)->silent && !repeats) columns.push_back((*cell)->column);
      }
      columns.empty() ? event.AddSilentChange() : event.Add(id, columns);
    }
    gate_.StageEvent(*table, event);
  }
}

absl::Status GroupCommit::Commit() {
  if (cells_.empty()) return absl::OkStatus();
  std::string bytes;
  const auto fill = [&](kv::Batch& batch) {
    for (const StagedCell& cell : cells_) {
      bytes.clear();
      AppendCellKey(bytes, cell.id, cell.table->columns[cell.column].name);
      const kv::Space& space = *cell.table->home->space;
      cell.value.empty() ? batch.Delete(space, bytes) : batch.Put(space, bytes, cell.value);
    }
  };
  const auto write_through = [&](uint64_t tick) {
    for (const StagedCell& cell : cells_) {
      bytes.clear();
      PackCell(bytes, cell.column, cell.value);
      store_.cache().Write(*cell.table->home, cell.id, tick, bytes);
    }
  };
  return gate_.CommitBatch(fill, write_through);
}

}  // namespace rowloom::store
