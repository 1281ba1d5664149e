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
      state_(store.state()),
      position_(state_->position),
      catalog_(state_->catalog),
      history_(state_->history) {}

void Gate::StageEvent(const Schema& table, const EventWriter& event) {
  if (event.chunks().empty()) return;
  if (position_.epoch != sequencer_.epoch) {
    auto history = std::make_shared<History>(*history_);
    history->Add(sequencer_.epoch, sequencer_.first_sequence);
    history_ = std::move(history);
    meta_.emplace_back(EpochKey(sequencer_.first_sequence), EpochValue(sequencer_.epoch));
  }
  position_ = {sequencer_.epoch, sequencer_.next_sequence++};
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
  meta_.emplace_back(SchemaKey(schema.name), SerializeSchema(schema));
  auto staged = std::make_shared<const Schema>(std::move(schema));
  auto catalog = std::make_shared<Catalog>(*catalog_);
  (*catalog)[staged->name] = staged;
  catalog_ = std::move(catalog);
  return staged;
}

absl::Status Gate::CommitBatch(kv::Batch& cells) {
  for (const auto& [key, value] : log_) cells.Put(store_.log(), key, value);
  for (const auto& [key, value] : meta_) cells.Put(store_.meta(), key, value);
  const bool sync = store_.options().durability == Durability::kSynced || !meta_.empty();
  RETURN_IF_ERROR(cells.Commit(sync ? kv::Sync::kYes : kv::Sync::kNo));
  Publish();
  return absl::OkStatus();
}

absl::Status Gate::CommitRuns(std::vector<kv::Ingestion> cells, const Path& scratch) {
  std::vector<std::unique_ptr<kv::Run>> runs;
  for (const auto& [space, entries] : {std::pair(&store_.log(), &log_), {&store_.meta(), &meta_}}) {
    kv::Run& run = *runs.emplace_back(store_.engine().NewRun(scratch));
    std::ranges::sort(*entries);
    for (const auto& [key, value] : *entries) RETURN_IF_ERROR(run.Add(key, value));
    RETURN_IF_ERROR(run.Finish());
    cells.push_back({space, &run});
  }
  RETURN_IF_ERROR(store_.engine().Ingest(cells));
  Publish();
  return absl::OkStatus();
}

void Gate::Publish() {
  // First, so that whoever sees the state also sees which of its tables changed.
  for (const auto& [table, sequence] : changes_) table->last_change = sequence;
  store_.Publish(
      std::make_shared<State>(State{store_.engine().NewSnapshot(), position_, catalog_, history_}));
}

}  // namespace rowloom::store
