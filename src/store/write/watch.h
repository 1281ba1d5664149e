// Long work on a table, such as a load, runs against a snapshot, beside writers.

#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "store/log/id_collector.h"
#include "store/state.h"

namespace rowloom::store {

class Store;
class Watch;

struct Watches {
  std::vector<Watch*> active;  // Guarded by the gate.
  std::condition_variable one_ended;
};

// While it lives, keeps other such work off its part of a table, and notes the rows that are
// written there. Must not outlive its store.
class Watch {
 public:
  struct Scope {
    std::string table;
    std::string column;  // If empty, the whole table.
    bool extends_schema = false;
  };

  // Waits for any watch that is in its way. FailedPrecondition if this thread started that one.
  static absl::StatusOr<std::unique_ptr<Watch>> Start(Store& store, Scope scope);

  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  const Scope& scope() const { return scope_; }
  // Every write after this state is noted.
  std::shared_ptr<const State> TakeStart() { return std::move(start_); }

  // For the holder of the gate.
  void Note(std::string_view table, std::string_view column, RowId id);
  // The rows in which that column was written; if it is empty, any. Ascending.
  std::vector<RowId> Touched(std::string_view column) const;

 private:
  Watch(Store& store, Scope scope) : store_(store), scope_(std::move(scope)) {}

  bool IsInTheWayOf(const Scope& other) const;

  Store& store_;
  const Scope scope_;
  const std::thread::id thread_ = std::this_thread::get_id();
  std::shared_ptr<const State> start_;
  // By column, with whole rows under the empty name. Guarded by the gate.
  std::map<std::string, IdCollector, std::less<>> touched_;
};

}  // namespace rowloom::store
