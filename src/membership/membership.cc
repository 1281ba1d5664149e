#include "rowloom/membership.h"

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "membership/checker.h"
#include "membership/crowd_loader.h"
#include "membership/periodic.h"
#include "membership/readers.h"
#include "rule/rule.h"

namespace rowloom {
namespace membership {

// A condition, and the checker of the versions that were last loaded for it.
struct Watch {
  // Returns the checker that it replaces, which readers may still be using.
  std::unique_ptr<const Checker> Switch(Checker::Versions crowds) {
    auto next = std::make_unique<const Checker>(condition, std::move(crowds));
    current.store(next.get());
    return std::exchange(owned, std::move(next));
  }

  rule::Rule condition;
  std::unique_ptr<const Checker> owned;
  std::atomic<const Checker*> current;  // To be loaded within a Readers::Section.
};

// Keeps the conditions that are in use on their crowds' current versions.
class LoadedCrowds {
 public:
  LoadedCrowds(PublishedFolder folder, absl::Duration reload_interval)
      : loader_(std::move(folder)),
        thread_(RunPeriodically(reload_interval, [this] { Reload().IgnoreError(); })) {}

  Readers& readers() { return readers_; }

  absl::StatusOr<std::shared_ptr<const Watch>> Add(rule::Rule condition) {
    // Under the lock, so that a reload that starts later cannot miss it.
    const std::lock_guard lock(mutex_);
    Checker::Versions crowds;
    for (const rule::CrowdName& identifier : condition.crowds) {
      ASSIGN_OR_RETURN(const std::string name, loader_.folder().Resolve(identifier.name));
      absl::StatusOr<std::shared_ptr<const Crowd>> crowd = loader_.Load(name);
      RETURN_IF_ERROR(Annotate(crowd.status(), identifier.place));
      crowds.push_back(*std::move(crowd));
    }
    auto watch = std::make_shared<Watch>();
    watch->condition = std::move(condition);
    watch->Switch(std::move(crowds));
    if (watches_.size() == watches_.capacity()) DropUnused();
    watches_.push_back(watch);
    return watch;
  }

  absl::Status Reload() {
    const std::lock_guard lock(mutex_);
    DropUnused();
    absl::Status status;
    std::map<std::string, std::shared_ptr<const Crowd>> current;  // Null where loading failed.
    std::vector<std::unique_ptr<const Checker>> replaced;
    for (const std::weak_ptr<Watch>& weak : watches_) {
      const std::shared_ptr<Watch> watch = weak.lock();
      if (watch == nullptr) continue;
      Checker::Versions crowds = watch->owned->crowds();
      for (std::shared_ptr<const Crowd>& crowd : crowds) {
        const auto [found, is_new] = current.try_emplace(crowd->entry.description().name);
        if (is_new) {
          const absl::StatusOr<std::shared_ptr<const Crowd>> loaded = loader_.Load(found->first);
          status.Update(loaded.status());
          found->second = loaded.value_or(nullptr);
        }
        if (found->second != nullptr) crowd = found->second;
      }
      if (crowds != watch->owned->crowds()) replaced.push_back(watch->Switch(std::move(crowds)));
    }
    if (!replaced.empty()) readers_.AwaitEarlier();
    return reload_status_ = status;
  }

  absl::Status reload_status() {
    const std::lock_guard lock(mutex_);
    return reload_status_;
  }

 private:
  void DropUnused() {
    std::erase_if(watches_, [](const std::weak_ptr<Watch>& watch) { return watch.expired(); });
  }

  Readers readers_;
  CrowdLoader loader_;

  std::mutex mutex_;
  std::vector<std::weak_ptr<Watch>> watches_;  // Guarded by mutex_.
  absl::Status reload_status_;                 // Guarded by mutex_.

  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace membership

using membership::Readers;

struct Condition::Program {
  std::shared_ptr<membership::LoadedCrowds> crowds;
  std::shared_ptr<const membership::Watch> watch;
};

absl::StatusOr<bool> Condition::Matches(RowId id) const {
  const Readers::Section section(program_->crowds->readers());
  return program_->watch->current.load()->Matches(id);
}

absl::StatusOr<std::vector<bool>> Condition::Matches(std::span<const RowId> ids) const {
  const Readers::Section section(program_->crowds->readers());
  return program_->watch->current.load()->Matches(ids);
}

std::vector<CrowdInfo> Condition::crowds() const {
  const Readers::Section section(program_->crowds->readers());
  std::vector<CrowdInfo> infos;
  for (const auto& crowd : program_->watch->current.load()->crowds()) {
    infos.push_back(crowd->entry.info());
  }
  return infos;
}

Path Membership::FolderOf(const Path& database) { return database / "crowds"; }

absl::StatusOr<Membership> Membership::Open(const Path& folder, const MembershipOptions& options) {
  std::error_code error;  // The host may change its working folder between two reloads.
  membership::PublishedFolder published(std::filesystem::absolute(folder, error));
  if (error || !Exists(published.NamedPath())) {
    return NotFound("no crowds are published in ", folder.string());
  }
  return Membership(
      std::make_shared<membership::LoadedCrowds>(std::move(published), options.reload_interval));
}

absl::StatusOr<Condition> Membership::Compile(std::string_view condition) const {
  ASSIGN_OR_RETURN(rule::Rule parsed, rule::ParseCondition(condition));
  ASSIGN_OR_RETURN(auto watch, crowds_->Add(std::move(parsed)));
  return Condition(
      std::make_shared<Condition::Program>(Condition::Program{crowds_, std::move(watch)}));
}

absl::Status Membership::Reload() const { return crowds_->Reload(); }

absl::Status Membership::reload_status() const { return crowds_->reload_status(); }

}  // namespace rowloom
