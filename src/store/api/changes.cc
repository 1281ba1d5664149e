#include "rowloom/changes.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/deadline.h"
#include "base/status.h"
#include "rowloom/table.h"
#include "store/access.h"
#include "store/log/consumers.h"
#include "store/write/writer.h"

namespace rowloom {
namespace {

using store::Schema;
using store::State;

// A filter or coalescing can make few changes of many, and a call must still return soon.
constexpr size_t kMostRowsRead = 64 * store::kRowsPerChunk;

class BatchBuilder {
 public:
  BatchBuilder(const Schema& table, std::span<const int> wanted, bool coalesce)
      : table_(table), wanted_(wanted), coalesce_(coalesce) {}

  bool full() const { return changes_.size() >= store::kRowsPerChunk || read_ >= kMostRowsRead; }

  void Add(Position position, absl::Time time, RowId id, std::span<const int> columns) {
    ++read_;
    Change* change = nullptr;
    for (const int column : columns) {
      if (!wanted_.empty() && std::ranges::count(wanted_, column) == 0) continue;
      if (change == nullptr) {
        change = &ChangeFor(id);
        change->position = position;
        change->time = time;
      }
      const std::string& name = table_.columns[column].name;
      if (std::ranges::count(change->columns, name) == 0) change->columns.push_back(name);
    }
  }

  std::vector<Change> Take() && {
    if (coalesce_) {
      std::ranges::sort(changes_, {}, [](const Change& change) {
        return std::pair(change.position.sequence, change.id);
      });
    }
    return std::move(changes_);
  }

 private:
  Change& ChangeFor(RowId id) {
    const size_t index =
        coalesce_ ? index_of_.try_emplace(id, changes_.size()).first->second : changes_.size();
    if (index == changes_.size()) changes_.push_back({.id = id});
    return changes_[index];
  }

  const Schema& table_;
  const std::span<const int> wanted_;
  const bool coalesce_;
  std::vector<Change> changes_;
  absl::flat_hash_map<RowId, size_t> index_of_;
  size_t read_ = 0;
};

}  // namespace

struct ChangeReader::Impl {
  store::Store& store() const { return *table->store; }
  const Schema& opened() const { return table->reader.schema(); }

  // The table's schema in that state, if this reader can go on there.
  absl::StatusOr<std::shared_ptr<const Schema>> Check(const State& state) const {
    RETURN_IF_ERROR(opened().CheckUsable(state.tick));
    RETURN_IF_ERROR(state.Check(start));
    std::shared_ptr<const Schema> schema = state.FindTable(opened().name);
    RETURN_IF_ERROR(store::CheckLogReaches(*schema, next.sequence - 1));
    return schema;
  }

  absl::StatusOr<ChangeBatch> ReadBatch() {
    const std::shared_ptr<const State> state = store().state();
    ASSIGN_OR_RETURN(const std::shared_ptr<const Schema> schema, Check(*state));
    BatchBuilder builder(*schema, columns, coalesce);
    store::LogCursor log(*state->snapshot, store().log(), schema->home->number, next);
    while (log.valid() && !builder.full()) {
      const Position position = state->history->At(log.point().sequence);
      const absl::Time time = absl::FromUnixMicros(log.time());
      RETURN_IF_ERROR(log.Read(schema->columns.size(), [&](RowId id, std::span<const int> changed) {
        builder.Add(position, time, id, changed);
      }));
    }
    RETURN_IF_ERROR(log.status());
    at_end = !log.valid();
    next = at_end ? store::LogPoint{state->position.sequence + 1} : log.point();
    return ChangeBatch{std::move(builder).Take(), state->history->At(next.sequence - 1)};
  }

  std::shared_ptr<const store::Binding> table;
  std::string consumer;
  std::vector<int> columns;
  bool coalesce = false;
  Position start;
  store::LogPoint next;
  bool at_end = false;  // As of the last batch.
};

ChangeReader TableHandle::Changes(std::optional<Position> after) const {
  const std::shared_ptr<const State> state = binding()->store->state();
  ChangeReader reader(std::make_unique<ChangeReader::Impl>(ChangeReader::Impl{binding()}));
  reader.Seek(after.value_or(state->history->At(state->FindTable(name())->log_floor)));
  return reader;
}

absl::StatusOr<ChangeReader> TableHandle::OpenChanges(const ChangeOptions& options) const {
  ASSIGN_OR_RETURN(const auto schema, binding()->CurrentSchema());
  ChangeReader reader = Changes(options.after);
  ChangeReader::Impl& impl = *reader.impl_;
  impl.consumer = options.consumer;
  impl.coalesce = options.coalesce;
  for (const std::string& column : options.columns) {
    ASSIGN_OR_RETURN(impl.columns.emplace_back(), schema->FindColumn(column));
  }
  if (options.consumer.empty()) return reader;

  RETURN_IF_ERROR(store::CheckName("consumer", options.consumer));
  ASSIGN_OR_RETURN(const auto known, ReadConsumers(impl.store(), *impl.store().state(), name()));
  if (const auto saved = known.find(options.consumer); saved == known.end()) {
    RETURN_IF_ERROR(reader.Save(impl.start));
  } else if (!options.after.has_value()) {
    reader.Seek(saved->second);
  }
  return reader;
}

absl::StatusOr<std::vector<ConsumerInfo>> TableHandle::Consumers() const {
  const store::Store& store = *binding()->store;
  const std::shared_ptr<const State> state = store.state();
  const std::shared_ptr<const Schema> schema = state->FindTable(name());
  ASSIGN_OR_RETURN(const auto positions, ReadConsumers(store, *state, name()));
  std::vector<ConsumerInfo> consumers;
  for (const auto& [consumer, position] : positions) {
    ASSIGN_OR_RETURN(const Lag lag, MeasureLag(store, *state, *schema, {position.sequence + 1}));
    consumers.push_back({consumer, position, lag, position.sequence < schema->log_floor});
  }
  return consumers;
}

absl::Status TableHandle::DropConsumer(std::string_view consumer) const {
  store::Gate gate = binding()->store->writer().CloseGate();
  ASSIGN_OR_RETURN(const auto positions, ReadConsumers(*binding()->store, gate.state(), name()));
  if (!positions.contains(consumer)) {
    std::vector<std::string> known;
    known.reserve(positions.size());
    for (const auto& [other, position] : positions) known.push_back(other);
    return NotFound("table ", Quoted(name()), " has no consumer ", Quoted(consumer),
                    Suggest(consumer, known));
  }
  gate.StageMeta(store::ConsumerKey(name(), consumer), std::nullopt);
  return gate.Commit();
}

ChangeReader::ChangeReader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
ChangeReader::ChangeReader(ChangeReader&&) noexcept = default;
ChangeReader& ChangeReader::operator=(ChangeReader&&) noexcept = default;
ChangeReader::~ChangeReader() = default;

absl::StatusOr<ChangeBatch> ChangeReader::Next(absl::Duration timeout) {
  const Deadline deadline = DeadlineAfter(timeout);
  RETURN_IF_ERROR(impl_->Check(*impl_->store().state()).status());
  while (true) {
    impl_->store().AwaitChange(*impl_->opened().home, impl_->next.sequence - 1, deadline, {});
    ASSIGN_OR_RETURN(ChangeBatch batch, impl_->ReadBatch());
    if (!batch.changes.empty()) return batch;
    if (impl_->at_end && std::chrono::steady_clock::now() >= deadline) return batch;
  }
}

void ChangeReader::Seek(Position after) {
  impl_->start = after;
  impl_->next = {.sequence = after.sequence + 1};
}

absl::Status ChangeReader::Save(Position position) {
  if (impl_->consumer.empty()) {
    return FailedPrecondition("only a reader that was opened with a consumer's name can save");
  }
  store::Gate gate = impl_->store().writer().CloseGate();
  RETURN_IF_ERROR(gate.state().Check(position));
  gate.StageMeta(store::ConsumerKey(impl_->opened().name, impl_->consumer),
                 store::ConsumerValue(position));
  return gate.Commit();
}

absl::StatusOr<Lag> ChangeReader::lag() const {
  const std::shared_ptr<const State> state = impl_->store().state();
  ASSIGN_OR_RETURN(const std::shared_ptr<const Schema> schema, impl_->Check(*state));
  return MeasureLag(impl_->store(), *state, *schema, impl_->next);
}

}  // namespace rowloom
