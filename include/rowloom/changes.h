// Reading a table's change log.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/position.h"
#include "rowloom/snapshot.h"

namespace rowloom {

// One row that one commit changed. The rows of a load share a position.
struct Change {
  Position position;
  RowId id = 0;
  std::vector<std::string> columns;
};

struct ChangeBatch {
  std::vector<Change> changes;  // In log order.
  // Every change up to here has been delivered, so this is the position to save. It stays behind
  // a load until the load's last batch.
  Position position;
};

// For one thread at a time.
class ChangeReader {
 public:
  ChangeReader(ChangeReader&&) noexcept;
  ChangeReader& operator=(ChangeReader&&) noexcept;
  ~ChangeReader();

  // The next changes, a few thousand at most. If there are none, waits up to `timeout` for one,
  // and then returns an empty batch. FailedPrecondition if the reader's starting position is not
  // in this database's history.
  absl::StatusOr<ChangeBatch> Next(absl::Duration timeout = absl::ZeroDuration());

 private:
  friend class TableHandle;
  struct Impl;

  explicit ChangeReader(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rowloom
