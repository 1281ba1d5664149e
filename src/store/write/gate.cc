#include "store/write/gate.h"

#include <algorithm>

#include "base/hash.h"
#include "base/status.h"
#include "store/layout.h"

namespace rowloom::store {

Gate::Gate(Store& store, Sequencer& sequencer)
    : store_(store),
      sequencer_(sequencer),
      lock_(sequencer.mutex),
      status_(store.Recover()),
      state_(store.state()),
      position_(state_->position),
      catalog_(state_->catalog),
      history_(state_->history),
      must_sync_(store.options().durability == Durability::kSynced) {}

void Gate::Advance() {
  if (position_.epoch != sequencer_.epoch) {
    auto history = std::make_shared<History>(*history_);
    history->Add(sequencer_.epoch, sequencer_.first_sequence);
    history_ = std::move(history);
    StageMeta(EpochKey(sequencer_.first_sequence), EpochValue(sequencer_.epoch));
  }
  position_ = {sequencer_.epoch, sequencer_.next_sequence++};
}

void Gate::StageEvent(const Schema& table, const EventWriter& event) {
  changes_.emplace_back(table.home.get(), position_.sequence);
  LogPoint point{.sequence = position_.sequence};
  for (const std::string& chunk : event.chunks()) {
    log_.emplace_back(LogKey(table.home->number, point), chunk);
    ++point.chunk;
  }
}

absl::StatusOr<std::shared_ptr<const Schema>> Gate::StageSchema(Schema schema) {
  if (schema.home == nullptr) {
    schema.home = std::make_shared<TableHome>();
    TableHome& home = *schema.home;
    for (const auto& [name, table] : *catalog_) {
      home.number = std::max(home.number, table->home->number);
    }
    ++home.number;
    home.identity = RandomIdentity();
    ASSIGN_OR_RETURN(home.space, store_.engine().OpenSpace(TableSpace(home.number)));
  }
  StageMeta(SchemaKey(schema.name), SerializeSchema(schema));
  must_sync_ = true;
  auto staged = std::make_shared<const Schema>(std::move(schema));
  auto catalog = std::make_shared<Catalog>(*catalog_);
  (*catalog)[staged->name] = staged;
  catalog_ = std::move(catalog);
  return staged;
}

void Gate::StageLogFloor(Schema& table, uint64_t floor) {
  table.log_floor = std::max(table.log_floor, floor);
  trimmed_ = LogRange(table.home->number, table.log_floor);
}

void Gate::StageMeta(std::string key, std::optional<std::string> value) {
  meta_.emplace_back(std::move(key), std::move(value));
}

absl::Status Gate::Commit() {
  return CommitBatch([](kv::Batch& /*batch*/) {}, [](uint64_t /*tick*/) {});
}

absl::Status Gate::CommitBatch(absl::FunctionRef<void(kv::Batch&)> fill,
                               absl::FunctionRef<void(uint64_t)> committed) {
  if (!status_.ok()) return Count(status_, kv::Sync::kNo);
  kv::Batch& batch = *sequencer_.batch;
  fill(batch);
  if (trimmed_.has_value()) batch.DeleteRange(store_.log(), *trimmed_);
  for (const auto& [space, entries] : {std::pair(&store_.log(), &log_), {&store_.meta(), &meta_}}) {
    for (const auto& [key, value] : *entries) {
      value.has_value() ? batch.Put(*space, key, *value) : batch.Delete(*space, key);
    }
  }
  const kv::Sync sync = must_sync_ ? kv::Sync::kYes : kv::Sync::kNo;
  RETURN_IF_ERROR(Count(batch.Commit(sync), sync));
  committed(state_->tick + 1);
  Publish();
  return absl::OkStatus();
}

absl::Status Gate::CommitRuns(const Schema& table, std::initializer_list<kv::Run*> cells,
                              const Path& scratch) {
  if (!status_.ok()) return Count(status_, kv::Sync::kNo);
  std::vector<kv::Ingestion> ingestions;
  for (kv::Run* run : cells) ingestions.push_back({table.home->space, run});
  std::vector<std::unique_ptr<kv::Run>> runs;
  for (const auto& [space, entries] : {std::pair(&store_.log(), &log_), {&store_.meta(), &meta_}}) {
    kv::Run& run = *runs.emplace_back(store_.engine().NewRun(scratch));
    std::ranges::sort(*entries);
    for (const auto& [key, value] : *entries) {
      RETURN_IF_ERROR(value.has_value() ? run.Add(key, *value) : run.Remove(key));
    }
    RETURN_IF_ERROR(run.Finish());
    ingestions.push_back({space, &run});
  }
  RETURN_IF_ERROR(Count(store_.engine().Ingest(ingestions), kv::Sync::kYes));

  if (const auto old = state_->FindTable(table.name)) {
    old->home->NoteRuns(*table.home, state_->tick + 1);
    // Wakes the followers of a home that was replaced.
    if (old->home != table.home) changes_.emplace_back(old->home.get(), position_.sequence);
  }
  Publish();
  return absl::OkStatus();
}

absl::Status Gate::Count(absl::Status outcome, kv::Sync sync) {
  Counters& counters = store_.counters();
  ++(outcome.ok() ? counters.commits : counters.failed_commits);
  if (outcome.ok() && sync == kv::Sync::kYes) ++counters.syncs;
  return outcome;
}

void Gate::Publish() {
  // First, so that whoever sees the state also sees which of its tables changed.
  for (const auto& [table, sequence] : changes_) table->last_change = sequence;
  store_.Publish(
      std::make_shared<State>(State{store_.engine().NewSnapshot(), position_, state_->tick + 1,
                                    std::move(catalog_), std::move(history_), state_->cache}));
}

}  // namespace rowloom::store
