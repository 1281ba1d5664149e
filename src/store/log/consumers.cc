#include "store/log/consumers.h"

#include <algorithm>

#include "base/status.h"
#include "store/layout.h"

namespace rowloom::store {

std::string ConsumerKey(std::string_view table, std::string_view consumer) {
  return TablePrefix(MetaKey::kConsumer, table).append(consumer);
}

std::string ConsumerValue(Position position) {
  std::string value;
  AppendFixed(value, position.epoch);
  AppendFixed(value, position.sequence);
  return value;
}

absl::StatusOr<ConsumerPositions> ReadConsumers(const Store& store, const State& state,
                                                std::string_view table) {
  const kv::KeyRange range = TableRange(MetaKey::kConsumer, table);
  ConsumerPositions consumers;
  const std::unique_ptr<kv::Cursor> cursor = state.snapshot->Scan(store.meta(), range);
  for (; cursor->valid(); cursor->Next()) {
    Position& position = consumers[std::string(cursor->key().substr(range.first.size()))];
    std::string_view value = cursor->value();
    if (!ConsumeFixed(value, position.epoch) || !ConsumeFixed(value, position.sequence)) {
      return DataLoss("a consumer's position is malformed");
    }
  }
  RETURN_IF_ERROR(cursor->status());
  return consumers;
}

absl::StatusOr<Lag> MeasureLag(const Store& store, const State& state, const Schema& table,
                               LogPoint from) {
  Lag lag;
  if (from.sequence <= table.log_floor) from = {table.log_floor + 1};
  LogCursor log(*state.snapshot, store.log(), table.home->number, from);
  while (log.valid() && lag.rows < Lag::kMostRowsCounted) {
    const int64_t time = log.time();
    RETURN_IF_ERROR(log.Read(table.columns.size(), [&](RowId /*id*/, std::span<const int>) {
      if (lag.rows++ == 0) lag.age = absl::Microseconds(std::max<int64_t>(store.Now() - time, 0));
    }));
  }
  RETURN_IF_ERROR(log.status());
  lag.rows = std::min(lag.rows, Lag::kMostRowsCounted);
  return lag;
}

absl::Status CheckLogReaches(const Schema& table, uint64_t sequence) {
  if (sequence >= table.log_floor) return absl::OkStatus();
  return OutOfRange("the log of table ", Quoted(table.name), " now starts after position ",
                    table.log_floor, ", so changes after ", sequence,
                    " are gone; start again from a snapshot");
}

}  // namespace rowloom::store
