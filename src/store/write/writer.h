// The write path. Writers queue up, and the first in line commits the whole queue with one sync.

#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "rowloom/position.h"
#include "store/write/cell_write.h"
#include "store/write/gate.h"
#include "store/write/watch.h"

namespace rowloom::store {

// Thread-safe.
class Writer {
 public:
  struct Written {
    Position position;
    size_t cells = 0;  // That no guard refused.
  };

  Writer(Store& store, uint64_t head);

  // Commits the writes together with their events, or none of them. Aborted if a guard refuses.
  absl::StatusOr<Written> Write(std::span<const CellWrite> writes);

  // Calls `change` with the table's schema, or null, and commits the schema that it returns, if
  // any. Returns the table's schema after that.
  absl::StatusOr<std::shared_ptr<const Schema>> ChangeSchema(
      std::string_view table,
      absl::FunctionRef<absl::StatusOr<std::optional<Schema>>(const Schema*)> change);
  // The same for a table that is known to exist: `edit` changes a copy of its latest schema.
  absl::StatusOr<std::shared_ptr<const Schema>> EditSchema(
      const Schema& table, absl::FunctionRef<absl::Status(Schema&, Gate&)> edit);

  Gate CloseGate() { return {store_, sequencer_}; }

 private:
  friend class Watch;
  struct Request;

  // Queues the request. False once another writer has committed it, and true if this one must.
  bool AwaitTurn(Request& request);
  void LeadGroup();
  void CommitGroup(std::span<Request* const> group);

  Store& store_;
  Sequencer sequencer_;
  Watches watches_;

  std::mutex queue_mutex_;  // Held to change the rest. The leader may read it all without.
  std::condition_variable group_done_;
  std::condition_variable all_arrived_;
  std::vector<Request*> queue_;
  std::atomic<size_t> queued_ = 0;
  std::atomic<bool> has_leader_ = false;
  size_t busy_writers_ = 0;  // As of the last commit: those in it, and those that waited for it.
  std::chrono::nanoseconds commit_time_{0};  // Of the last one.
};

}  // namespace rowloom::store
