// The write path. Writers queue up, and the first in line commits the whole queue with one sync.

#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "rowloom/position.h"
#include "store/cell/commit.h"
#include "store/log/id_collector.h"
#include "store/write/gate.h"

namespace rowloom::store {

struct CellWrite {
  // Every column that the table has at the moment of the commit.
  static constexpr int kAllColumns = -1;

  RowId id = 0;
  int column = 0;
  Mutation mutation;
  Guard guard;
};

// Notes the rows of one column that are written while a load runs.
struct LoadWatch {
  std::string table;
  std::string column;
  bool extends_schema = false;
  std::thread::id thread = std::this_thread::get_id();
  std::shared_ptr<const State> start;  // Every write after it is noted.
  IdCollector touched;                 // Guarded by the gate.
};

// Thread-safe.
class Writer {
 public:
  Writer(Store& store, uint64_t head);

  // Commits the writes together with their event, or none of them. They name distinct cells, and
  // those of one row are adjacent. Aborted if a guard refuses.
  absl::StatusOr<Position> Write(const Schema& table, std::span<const CellWrite> writes);

  // Calls `change` with the table's schema, or null, and commits the schema that it returns, if
  // any. Returns the table's schema after that.
  absl::StatusOr<std::shared_ptr<const Schema>> ChangeSchema(
      std::string_view table,
      absl::FunctionRef<absl::StatusOr<std::optional<Schema>>(const Schema*)> change);

  // Waits for any watch that is in its way to end, unless that is this thread's.
  absl::Status StartWatch(LoadWatch& watch);
  void EndWatch(LoadWatch& watch);

  Gate CloseGate() { return {store_, sequencer_}; }

 private:
  struct Request;

  void CommitGroup(std::span<Request* const> group);

  Store& store_;
  Sequencer sequencer_;
  std::vector<LoadWatch*> watches_;  // Guarded by the gate.
  std::condition_variable watch_ended_;

  std::mutex queue_mutex_;
  std::condition_variable group_done_;
  std::vector<Request*> queue_;  // Guarded by queue_mutex_.
  bool has_leader_ = false;      // Guarded by queue_mutex_.
};

}  // namespace rowloom::store
