// The bytes of the change log. All tables share one space.
//
//   key:    varint table number | sequence, 8 bytes, big-endian | chunk, 4 bytes, big-endian
//   value:  zigzag varint time of the commit, in microseconds since 1970 | rows
//   row:    zigzag varint (id - previous id) | varint N | N varint column indexes
//
// A commit has one event for each table that it changed, cut into chunks when it is large. The
// event of a silent write has no rows; it only keeps the write's sequence from being used again.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "kv/engine.h"
#include "rowloom/position.h"

namespace rowloom::store {

inline constexpr size_t kRowsPerChunk = 4096;

struct LogPoint {
  uint64_t sequence = 0;
  uint32_t chunk = 0;
};

std::string LogKey(uint32_t table, LogPoint point);

// Builds the chunks of one event.
class EventWriter {
 public:
  explicit EventWriter(int64_t time) : time_(time) {}

  void Add(RowId id, std::span<const int> columns);
  void AddSilentChange();

  bool empty() const { return chunks_.empty(); }
  std::span<const std::string> chunks() const { return chunks_; }

 private:
  void StartChunk();

  int64_t time_;
  absl::InlinedVector<std::string, 1> chunks_;
  size_t rows_ = 0;
  RowId previous_ = 0;
};

// Walks one table's chunks. Must not outlive its snapshot.
class LogCursor {
 public:
  LogCursor(const kv::Snapshot& snapshot, const kv::Space& log, uint32_t table, LogPoint from);

  // False past the end, and after a failure; status() tells which.
  bool valid() const { return cursor_->valid(); }
  absl::Status status() const { return cursor_->status(); }
  LogPoint point() const;
  int64_t time() const;
  size_t byte_size() const { return cursor_->key().size() + cursor_->value().size(); }

  void Skip() { cursor_->Next(); }
  // Visits the rows of this chunk, and moves to the next. Column indexes are below `columns`.
  absl::Status Read(size_t columns, absl::FunctionRef<void(RowId, std::span<const int>)> visit);

 private:
  std::unique_ptr<kv::Cursor> cursor_;
};

// The keys of a table's events up to a sequence, with it.
kv::KeyRange LogRange(uint32_t table, uint64_t last_sequence);

// The sequence of a table's last event, or 0 if it has none.
absl::StatusOr<uint64_t> LastSequence(const kv::Snapshot& snapshot, const kv::Space& log,
                                      uint32_t table);

}  // namespace rowloom::store
