#include "store/write/watch.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "store/write/writer.h"

namespace rowloom::store {

absl::StatusOr<std::unique_ptr<Watch>> Watch::Start(Store& store, Scope scope) {
  std::unique_ptr<Watch> watch(new Watch(store, std::move(scope)));
  Watches& watches = store.writer().watches_;
  const auto in_the_way = [&](const Watch* other) { return other->IsInTheWayOf(watch->scope_); };

  // The work must start from a state that has, or never will have, a write that failed.
  RETURN_IF_ERROR(store.writer().CloseGate().status());
  std::unique_lock lock(store.writer().sequencer_.mutex);
  for (const Watch* other : watches.active) {
    if (in_the_way(other) && other->thread_ == watch->thread_) {
      return FailedPrecondition("this thread is already loading table ",
                                Quoted(other->scope_.table), "; commit that load first");
    }
  }
  watches.one_ended.wait(lock, [&] { return std::ranges::none_of(watches.active, in_the_way); });
  watches.active.push_back(watch.get());
  watch->start_ = store.state();
  return watch;
}

Watch::~Watch() {
  const std::lock_guard lock(store_.writer().sequencer_.mutex);
  std::erase(store_.writer().watches_.active, this);
  store_.writer().watches_.one_ended.notify_all();
}

bool Watch::IsInTheWayOf(const Scope& other) const {
  return other.table == scope_.table &&
         (other.column == scope_.column || other.column.empty() || scope_.column.empty() ||
          (other.extends_schema && scope_.extends_schema));
}

void Watch::Note(std::string_view table, std::string_view column, RowId id) {
  if (table == scope_.table &&
      (column.empty() || scope_.column.empty() || column == scope_.column)) {
    auto ids = touched_.find(column);
    if (ids == touched_.end()) ids = touched_.emplace(column, IdCollector()).first;
    ids->second.Add(id);
  }
}

std::vector<RowId> Watch::Touched(std::string_view column) const {
  IdCollector all;
  for (auto [name, ids] : touched_) {
    if (!column.empty() && !name.empty() && name != column) continue;
    for (const RowId id : std::move(ids).Take()) all.Add(id);
  }
  return std::move(all).Take();
}

}  // namespace rowloom::store
