// Named readers of a table's log, whose positions the database keeps.

#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "rowloom/changes.h"
#include "store/log/change_log.h"
#include "store/store.h"

namespace rowloom::store {

using ConsumerPositions = std::map<std::string, Position, std::less<>>;

// Its entry in the meta space.
std::string ConsumerKey(std::string_view table, std::string_view consumer);
std::string ConsumerValue(Position position);

absl::StatusOr<ConsumerPositions> ReadConsumers(const Store& store, const State& state,
                                                std::string_view table);

// Of the table's events from that point on.
absl::StatusOr<Lag> MeasureLag(const Store& store, const State& state, const Schema& table,
                               LogPoint from);

// OutOfRange if events after this sequence have been trimmed.
absl::Status CheckLogReaches(const Schema& table, uint64_t sequence);

}  // namespace rowloom::store
