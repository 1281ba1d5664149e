#include "store/write/writer.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "base/hash.h"
#include "base/status.h"
#include "store/write/group_commit.h"

namespace rowloom::store {

namespace {

using std::chrono::steady_clock;

// Going to sleep and being woken costs about this much, and more than a commit that does not sync.
constexpr std::chrono::nanoseconds kLongestSpin = std::chrono::microseconds(25);
constexpr std::chrono::nanoseconds kLongestGathering = std::chrono::milliseconds(1);
// With no sync to share, a group saves only a write to the log and a snapshot.
constexpr std::chrono::nanoseconds kLongestUnsyncedGathering = std::chrono::microseconds(3);

template <typename Condition>
bool SpinUntil(std::chrono::nanoseconds longest, Condition holds) {
  if (holds()) return true;
  for (const auto end = steady_clock::now() + longest; steady_clock::now() < end;) {
    if (holds()) return true;
  }
  return false;
}

}  // namespace

struct Writer::Request {
  std::span<const CellWrite> writes;
  absl::Status status;
  Written written;
  std::atomic<bool> done = false;  // Set under queue_mutex_. Its owner may then leave at once.
};

Writer::Writer(Store& store, uint64_t head)
    : store_(store),
      sequencer_{.epoch = RandomIdentity(),
                 .first_sequence = head + 1,
                 .batch = store.engine().NewBatch()} {}

absl::StatusOr<Writer::Written> Writer::Write(std::span<const CellWrite> writes) {
  Request request{.writes = writes};
  if (AwaitTurn(request)) LeadGroup();
  if (!request.status.ok()) return request.status;
  return request.written;
}

bool Writer::AwaitTurn(Request& request) {
  std::unique_lock lock(queue_mutex_);
  queue_.push_back(&request);
  queued_ = queue_.size();
  if (has_leader_ && queue_.size() == busy_writers_) all_arrived_.notify_one();
  const auto released = [&] { return request.done || !has_leader_; };
  if (has_leader_ && commit_time_ < kLongestSpin) {
    lock.unlock();
    SpinUntil(kLongestSpin, released);
    if (request.done) return false;
    lock.lock();
  }
  group_done_.wait(lock, released);
  if (request.done) return false;
  has_leader_ = true;
  return true;
}

void Writer::LeadGroup() {
  // Writers that the last commit released are about to come back. Without a short wait for them,
  // two halves would take turns, and each commit would serve half as many.
  const bool syncs = store_.options().durability == Durability::kSynced;
  const auto patience =
      std::min(commit_time_ / 2, syncs ? kLongestGathering : kLongestUnsyncedGathering);
  const auto all_here = [&] { return queued_ >= busy_writers_; };
  const bool gathered = SpinUntil(std::min(patience, kLongestSpin), all_here);
  std::unique_lock lock(queue_mutex_);
  if (!gathered && patience > kLongestSpin) {
    all_arrived_.wait_for(lock, patience - kLongestSpin, all_here);
  }
  const absl::InlinedVector<Request*, 16> group(queue_.begin(), queue_.end());
  queue_.clear();
  queued_ = 0;

  lock.unlock();
  const steady_clock::time_point start = steady_clock::now();
  CommitGroup(group);
  lock.lock();
  commit_time_ = steady_clock::now() - start;
  busy_writers_ = group.size() + queue_.size();
  for (Request* member : group) member->done = true;
  has_leader_ = false;
  lock.unlock();
  group_done_.notify_all();
}

void Writer::CommitGroup(std::span<Request* const> group) {
  Gate gate = CloseGate();
  GroupCommit commit(store_, gate, watches_);
  for (Request* request : group) {
    absl::StatusOr<size_t> cells = commit.Stage(request->writes);
    request->written = {gate.position(), cells.value_or(0)};
    request->status = std::move(cells).status();
  }
  // A refusal may rest on a write of this group, so it falls with the group.
  if (const absl::Status status = commit.Commit(); !status.ok()) {
    for (Request* request : group) request->status = status;
  }
}

absl::StatusOr<std::shared_ptr<const Schema>> Writer::ChangeSchema(
    std::string_view table,
    absl::FunctionRef<absl::StatusOr<std::optional<Schema>>(const Schema*)> change) {
  Gate gate = CloseGate();
  std::shared_ptr<const Schema> schema = gate.state().FindTable(table);
  ASSIGN_OR_RETURN(std::optional<Schema> changed, change(schema.get()));
  if (!changed.has_value()) return schema;
  ASSIGN_OR_RETURN(schema, gate.StageSchema(*std::move(changed)));
  RETURN_IF_ERROR(gate.Commit());
  return schema;
}

absl::StatusOr<std::shared_ptr<const Schema>> Writer::EditSchema(
    const Schema& table, absl::FunctionRef<absl::Status(Schema&, Gate&)> edit) {
  Gate gate = CloseGate();
  RETURN_IF_ERROR(table.CheckUsable(gate.state().tick));
  Schema edited = *gate.state().FindTable(table.name);
  RETURN_IF_ERROR(edit(edited, gate));
  ASSIGN_OR_RETURN(std::shared_ptr<const Schema> schema, gate.StageSchema(std::move(edited)));
  RETURN_IF_ERROR(gate.Commit());
  return schema;
}

}  // namespace rowloom::store
