#include "store/log/change_log.h"

#include <optional>

#include "base/bytes.h"
#include "base/status.h"

namespace rowloom::store {
namespace {

constexpr size_t kPointSize = 12;

kv::KeyRange RangeFrom(uint32_t table, LogPoint from) {
  return {LogKey(table, from), LogKey(table, {.sequence = UINT64_MAX})};
}

// A key inside RangeFrom is never shorter than a point.
LogPoint PointOf(std::string_view key) {
  const char* bytes = key.data() + key.size() - kPointSize;
  return {LoadBigEndian64(bytes), __builtin_bswap32(LoadFixed<uint32_t>(bytes + 8))};
}

}  // namespace

std::string LogKey(uint32_t table, LogPoint point) {
  std::string key;
  AppendVarint(key, table);
  AppendBigEndian64(key, point.sequence);
  AppendFixed(key, __builtin_bswap32(point.chunk));
  return key;
}

kv::KeyRange LogRange(uint32_t table, uint64_t last_sequence) {
  return {LogKey(table, {}), LogKey(table, {.sequence = last_sequence + 1})};
}

void EventWriter::StartChunk() {
  AppendVarint(chunks_.emplace_back(), ZigZag(time_));
  rows_ = 0;
  previous_ = 0;
}

void EventWriter::AddSilentChange() {
  if (chunks_.empty()) StartChunk();
}

void EventWriter::Add(RowId id, std::span<const int> columns) {
  if (chunks_.empty() || rows_ == kRowsPerChunk) StartChunk();
  ++rows_;
  std::string& chunk = chunks_.back();
  const uint64_t step = static_cast<uint64_t>(id) - static_cast<uint64_t>(previous_);
  AppendVarint(chunk, ZigZag(static_cast<int64_t>(step)));
  AppendVarint(chunk, columns.size());
  for (const int column : columns) AppendVarint(chunk, column);
  previous_ = id;
}

LogCursor::LogCursor(const kv::Snapshot& snapshot, const kv::Space& log, uint32_t table,
                     LogPoint from)
    : cursor_(snapshot.Scan(log, RangeFrom(table, from))) {}

LogPoint LogCursor::point() const { return PointOf(cursor_->key()); }

int64_t LogCursor::time() const {
  std::string_view value = cursor_->value();
  uint64_t time = 0;
  return ConsumeVarint(value, time) ? UnZigZag(time) : 0;
}

absl::Status LogCursor::Read(size_t columns,
                             absl::FunctionRef<void(RowId, std::span<const int>)> visit) {
  const auto malformed = [&] { return DataLoss("event ", point().sequence, " is malformed"); };
  std::string_view rest = cursor_->value();
  if (uint64_t time = 0; !ConsumeVarint(rest, time)) return malformed();
  absl::InlinedVector<int, 8> changed;
  for (uint64_t id = 0; !rest.empty();) {
    uint64_t step = 0;
    uint64_t count = 0;
    if (!ConsumeVarint(rest, step) || !ConsumeVarint(rest, count)) return malformed();
    changed.clear();
    for (uint64_t column = 0; count > 0; --count) {
      if (!ConsumeVarint(rest, column) || column >= columns) return malformed();
      changed.push_back(static_cast<int>(column));
    }
    id += UnZigZag(step);
    visit(static_cast<RowId>(id), changed);
  }
  cursor_->Next();
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> LastSequence(const kv::Snapshot& snapshot, const kv::Space& log,
                                      uint32_t table) {
  ASSIGN_OR_RETURN(const std::optional<std::string> key,
                   snapshot.LastKey(log, RangeFrom(table, {})));
  return key.has_value() ? PointOf(*key).sequence : 0;
}

}  // namespace rowloom::store
