#include "store/write/writer.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "base/hash.h"
#include "base/status.h"
#include "store/write/group_commit.h"

namespace rowloom::store {

struct Writer::Request {
  std::span<const CellWrite> writes;
  absl::Status status;
  Written written;
  bool done = false;  // Guarded by queue_mutex_.
};

Writer::Writer(Store& store, uint64_t head)
    : store_(store),
      sequencer_{.epoch = RandomIdentity(),
                 .first_sequence = head + 1,
                 .batch = store.engine().NewBatch()} {}

absl::StatusOr<Writer::Written> Writer::Write(std::span<const CellWrite> writes) {
  Request request{.writes = writes};
  if (store_.options().durability == Durability::kSynced) {
    JoinGroup(request);
  } else {  // With no sync to share, a commit costs less than waking the others of a group.
    Request* const alone = &request;
    CommitGroup({&alone, 1});
  }
  if (!request.status.ok()) return request.status;
  return request.written;
}

void Writer::JoinGroup(Request& request) {
  using std::chrono::steady_clock;
  std::unique_lock lock(queue_mutex_);
  queue_.push_back(&request);
  if (has_leader_ && queue_.size() == busy_writers_) all_arrived_.notify_one();
  group_done_.wait(lock, [&] { return request.done || !has_leader_; });
  if (request.done) return;

  // Writers that the last commit released are about to come back. Without a short wait for them,
  // two halves would take turns, and each sync would serve half as many.
  has_leader_ = true;
  constexpr std::chrono::nanoseconds kLongestWait = std::chrono::milliseconds(1);
  all_arrived_.wait_for(lock, std::min(commit_time_ / 2, kLongestWait),
                        [&] { return queue_.size() >= busy_writers_; });
  const absl::InlinedVector<Request*, 16> group(queue_.begin(), queue_.end());
  queue_.clear();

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
