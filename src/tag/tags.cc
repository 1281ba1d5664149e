#include "tag/tags.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "bitmap/dictionary_folder.h"

namespace rowloom::tag {

using attribute::Attributes;
using bitmap::IdDictionary;
using bitmap::kNoOrdinal;

// Follows the feed for a fixed set of fields.
class Tags::Generation : public Follower {
 public:
  Generation(std::vector<const Field*> fields, IdDictionary dictionary)
      : fields_(std::move(fields)),
        state_(std::make_shared<State>(State{.dictionary = std::move(dictionary)})) {}

  absl::Status Start(std::shared_ptr<const Feed> feed, bool background) {
    ASSIGN_OR_RETURN(runner_,
                     FeedRunner::Start(std::move(feed), *this, {.background = background}));
    return absl::OkStatus();
  }

  const std::vector<const Field*>& fields() const { return fields_; }
  bool Has(const Field* field) const { return std::ranges::find(fields_, field) != fields_.end(); }

  std::shared_ptr<const State> state() const {
    const std::lock_guard lock(mutex_);
    return state_;
  }

  absl::StatusOr<std::shared_ptr<const State>> At(Position position, absl::Duration timeout) const {
    RETURN_IF_ERROR(runner_->WaitFor(position, timeout));
    return state();
  }

  absl::Status Begin(Round round) override {
    round_.emplace(Pending{*state(), Attributes::Update(fields_)});
    if (round == Round::kSnapshot) {
      round_->next.attributes = Attributes();
      round_->changed = true;
    }
    return absl::OkStatus();
  }

  absl::Status Apply(DocumentBatch batch) override {
    round_->changed = true;
    const IdDictionary& dictionary = round_->next.dictionary;
    std::vector<RowId> ids(batch.size());
    for (size_t i = 0; i < batch.size(); ++i) ids[i] = batch[i].id;
    std::vector<uint32_t> ordinals(ids.size());
    dictionary.Find(ids, ordinals);
    for (size_t i = 0; i < batch.size(); ++i) {
      if (ordinals[i] == kNoOrdinal) {
        // If ordinals run out, Flush fails before anything reads this one.
        ordinals[i] = static_cast<uint32_t>(dictionary.size() + round_->new_ids.size());
        round_->new_ids.push_back(ids[i]);
      }
      RETURN_IF_ERROR(round_->update.Put(ordinals[i], batch[i].wire));
    }
    for (const RowId id : batch.deletions()) {
      if (const uint32_t ordinal = dictionary.Find(id); ordinal != kNoOrdinal) {
        round_->update.Delete(ordinal);
      }
    }
    return absl::OkStatus();
  }

  absl::Status Flush(Position position) override {
    Pending round = *std::exchange(round_, std::nullopt);
    State& next = round.next;
    next.position = position;
    if (round.changed) next.last_change = position.sequence;
    ASSIGN_OR_RETURN(next.dictionary, next.dictionary.Extended(std::exchange(round.new_ids, {})));
    ASSIGN_OR_RETURN(next.attributes,
                     next.attributes.After(std::move(round.update), next.dictionary.size()));
    auto shown = std::make_shared<const State>(std::move(next));
    const std::lock_guard lock(mutex_);
    state_.swap(shown);
    return absl::OkStatus();
  }

 private:
  struct Pending {
    State next;
    Attributes::Update update;
    std::vector<RowId> new_ids;
    bool changed = false;
  };

  const std::vector<const Field*> fields_;
  std::optional<Pending> round_;

  mutable std::mutex mutex_;
  std::shared_ptr<const State> state_;  // Guarded by mutex_.

  std::unique_ptr<FeedRunner> runner_;  // Last, so that it stops before the rest goes.
};

Tags::Tags(std::shared_ptr<const Feed> feed, Path dictionary_folder, bool background)
    : feed_(std::move(feed)),
      dictionary_folder_(std::move(dictionary_folder)),
      background_(background) {}

Tags::~Tags() = default;

std::shared_ptr<Tags::Generation> Tags::current() {
  const std::lock_guard lock(mutex_);
  return current_;
}

absl::StatusOr<std::shared_ptr<Tags::Generation>> Tags::GenerationWith(
    std::span<const Field* const> fields) {
  std::shared_ptr<Generation> old;
  const auto current_will_do = [&] {
    old = current();
    return old != nullptr &&
           std::ranges::all_of(fields, [&](const Field* field) { return old->Has(field); });
  };
  if (current_will_do()) return old;
  const std::lock_guard one_at_a_time(widening_);
  if (current_will_do()) return old;

  // Tags are evaluated together, so they must be of one position: the old ones are read again.
  std::vector<const Field*> all(fields.begin(), fields.end());
  IdDictionary dictionary;
  if (old != nullptr) {
    std::erase_if(all, [&](const Field* field) { return old->Has(field); });
    all.insert(all.end(), old->fields().begin(), old->fields().end());
    dictionary = old->state()->dictionary;
  } else if (const auto stored = bitmap::LoadDictionary(dictionary_folder_); stored.ok()) {
    dictionary = stored->ids;
  } else if (!absl::IsNotFound(stored.status())) {
    return stored.status();
  }
  auto next = std::make_shared<Generation>(std::move(all), std::move(dictionary));
  RETURN_IF_ERROR(next->Start(feed_, background_));
  const std::lock_guard lock(mutex_);
  return current_ = next;
}

absl::StatusOr<std::shared_ptr<const State>> Tags::At(std::span<const Field* const> fields,
                                                      Position position, absl::Duration timeout) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Generation> generation, GenerationWith(fields));
  return generation->At(position, timeout);
}

absl::StatusOr<bool> Tags::MayHaveChanged(Position since, Position now) {
  if (!feed_->Check(since).ok()) return true;
  if (since.sequence >= now.sequence) return false;
  if (const std::shared_ptr<Generation> generation = current()) {
    ASSIGN_OR_RETURN(const auto state, generation->At(now, absl::InfiniteDuration()));
    return state->last_change > since.sequence;
  }
  const absl::StatusOr<std::unique_ptr<FeedReader>> changes = feed_->ReadChanges(since);
  if (absl::IsOutOfRange(changes.status())) return true;
  RETURN_IF_ERROR(changes.status());
  ASSIGN_OR_RETURN(const DocumentBatch first, (*changes)->Next());
  return !first.empty();
}

}  // namespace rowloom::tag
