// Reading a table's change log.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/position.h"

namespace rowloom {

// One row that one commit changed. The rows of a batch or a load share a position.
struct Change {
  Position position;
  RowId id = 0;
  std::vector<std::string> columns;
  absl::Time time;  // Of the commit.
};

struct ChangeBatch {
  std::vector<Change> changes;  // In log order.
  // Every change up to here has been delivered, so this is the position to save. It stays behind
  // a load until the load's last batch.
  Position position;
};

struct ChangeOptions {
  // If empty, the consumer's saved position, or else the start of what the log still holds.
  std::optional<Position> after;
  // Registers a named consumer, unless it exists. The log then keeps the changes after its saved
  // position, within the limits of Retention.
  std::string consumer;
  // Only changes to these. If empty, to any.
  std::vector<std::string> columns;
  // Within a batch, gives a row once: at its last change, with every column that changed.
  bool coalesce = false;
};

// How much of the log lies after a position.
struct Lag {
  static constexpr uint64_t kMostRowsCounted = 1'000'000;

  uint64_t rows = 0;   // Changes to any column.
  absl::Duration age;  // Of the oldest of them.
};

struct ConsumerInfo {
  std::string name;
  Position position;
  Lag lag;
  bool fell_behind = false;  // The log no longer holds all that it has yet to read.
};

// What a table's log keeps. Changes go once they are past either limit.
struct Retention {
  absl::Duration age = absl::Hours(7 * 24);
  uint64_t bytes = uint64_t{1} << 30;
  // The limits for changes that a registered consumer has yet to save, if they are greater.
  absl::Duration held_age = absl::Hours(30 * 24);
  uint64_t held_bytes = uint64_t{8} << 30;

  friend bool operator==(const Retention&, const Retention&) = default;
};

// For one thread at a time.
class ChangeReader {
 public:
  ChangeReader(ChangeReader&&) noexcept;
  ChangeReader& operator=(ChangeReader&&) noexcept;
  ~ChangeReader();

  // The next changes, a few thousand at most. If there are none, waits up to `timeout` for one,
  // and then returns an empty batch.
  //
  // FailedPrecondition if the reader's position is not in this database's history. OutOfRange if
  // the log no longer reaches back to it: read a snapshot, and Seek to the snapshot's position.
  absl::StatusOr<ChangeBatch> Next(absl::Duration timeout = absl::ZeroDuration());

  // Goes on with the changes after this position, be it earlier or later.
  void Seek(Position after);

  // Stores the consumer's position, as durably as a write. FailedPrecondition if the reader has no
  // consumer, or the position is not in this database's history.
  absl::Status Save(Position position);

  // What this reader has yet to read.
  absl::StatusOr<Lag> lag() const;

 private:
  friend class TableHandle;
  struct Impl;

  explicit ChangeReader(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rowloom
