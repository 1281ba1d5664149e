#include "rowloom/changes.h"

#include <utility>

#include "base/deadline.h"
#include "base/status.h"
#include "rowloom/table.h"
#include "store/access.h"
#include "store/log/change_log.h"

namespace rowloom {

struct ChangeReader::Impl {
  std::shared_ptr<const store::Binding> table;
  Position start;
  store::LogPoint next;
};

ChangeReader TableHandle::Changes(Position after) const {
  return ChangeReader(std::make_unique<ChangeReader::Impl>(
      ChangeReader::Impl{binding_, after, {.sequence = after.sequence + 1}}));
}

ChangeReader::ChangeReader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
ChangeReader::ChangeReader(ChangeReader&&) noexcept = default;
ChangeReader& ChangeReader::operator=(ChangeReader&&) noexcept = default;
ChangeReader::~ChangeReader() = default;

absl::StatusOr<ChangeBatch> ChangeReader::Next(absl::Duration timeout) {
  const store::Store& store = *impl_->table->store;
  const store::Schema& opened = impl_->table->reader.schema();
  RETURN_IF_ERROR(store.state()->Check(impl_->start));
  store.AwaitChange(*opened.home, impl_->next.sequence - 1, DeadlineAfter(timeout), {});

  const std::shared_ptr<const store::State> state = store.state();
  const std::shared_ptr<const store::Schema> table = state->FindTable(opened.name);
  store::LogCursor log(*state->snapshot, store.log(), table->home->number, impl_->next);
  ChangeBatch batch;
  while (log.valid() && batch.changes.size() < store::kRowsPerChunk) {
    const Position position = state->history->At(log.point().sequence);
    RETURN_IF_ERROR(log.Read(table->columns.size(), [&](RowId id, std::span<const int> columns) {
      Change& change = batch.changes.emplace_back(Change{.position = position, .id = id});
      for (const int column : columns) change.columns.push_back(table->columns[column].name);
    }));
  }
  RETURN_IF_ERROR(log.status());
  impl_->next = log.valid() ? log.point() : store::LogPoint{state->position.sequence + 1};
  batch.position = state->history->At(impl_->next.sequence - 1);
  return batch;
}

}  // namespace rowloom
