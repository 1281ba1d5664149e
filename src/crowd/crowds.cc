#include "rowloom/crowds.h"

#include <mutex>
#include <thread>
#include <vector>

#include "crowd/live_crowds.h"
#include "crowd/publisher.h"
#include "crowd/selector.h"
#include "membership/periodic.h"

namespace rowloom {
namespace {

using crowd::Query;
using crowd::Selection;
using Want = crowd::Selector::Want;

membership::PublishedFolder PublishedFolderOf(const Database& database) {
  return membership::PublishedFolder(Membership::FolderOf(database.folder()));
}

}  // namespace

struct Crowds::Impl {
  Impl(const ViewHandle& view, const CrowdsOptions& options)
      : database(view.table().database()),
        loader(PublishedFolderOf(database)),
        selector(std::make_shared<crowd::Selector>(view.feed(), loader, options.background)),
        live(database, loader, selector),
        thread(membership::RunPeriodically(
            options.background ? options.live_interval : absl::InfiniteDuration(),
            [this] { RefreshInBackground(); })) {}

  const FeedSource& source() const { return selector->tags().feed().source(); }

  // Live crowds in the rule are brought to `position` first.
  absl::StatusOr<Query> Prepare(std::string_view rule, Position position) {
    ASSIGN_OR_RETURN(Query query, selector->Prepare(rule));
    std::vector<std::string> live_inputs;
    for (const auto& input : query.inputs) {
      if (input->entry.origin().live) live_inputs.push_back(input->entry.description().name);
    }
    if (live_inputs.empty() || position == Position{}) return query;
    RETURN_IF_ERROR(live.Refresh(live_inputs));
    RETURN_IF_ERROR(selector->LoadInputs(query));
    return query;
  }

  absl::StatusOr<Selection> Select(std::string_view rule, Want want, const SelectOptions& options) {
    const Position position = options.at_least ? *options.at_least : database.position();
    ASSIGN_OR_RETURN(const Query query, Prepare(rule, position));
    return selector->Run(query, want, position, options.timeout);
  }

  void RefreshInBackground() {
    const absl::Status status = live.RefreshTable(source().table_identity);
    const std::lock_guard lock(mutex);
    live_status = status;
  }

  const Database database;
  membership::CrowdLoader loader;
  const std::shared_ptr<crowd::Selector> selector;
  crowd::LiveCrowds live;

  std::mutex mutex;
  absl::Status live_status;  // Guarded by mutex.

  std::jthread thread;  // Last, so that it stops before the rest goes.
};

absl::StatusOr<Crowds> Crowds::Open(const ViewHandle& view, const CrowdsOptions& options) {
  RETURN_IF_ERROR(CreateFolders(PublishedFolderOf(view.table().database()).NamedPath()));
  return Crowds(std::make_shared<Impl>(view, options));
}

absl::StatusOr<IdSet> Crowds::Select(std::string_view rule, const SelectOptions& options) const {
  ASSIGN_OR_RETURN(Selection selection, impl_->Select(rule, Want::kMembers, options));
  return IdSet(std::make_shared<bitmap::Members>(std::move(selection.members)));
}

absl::StatusOr<uint64_t> Crowds::Count(std::string_view rule, const SelectOptions& options) const {
  ASSIGN_OR_RETURN(const Selection selection, impl_->Select(rule, Want::kCount, options));
  return selection.members.size;
}

absl::StatusOr<CrowdInfo> Crowds::Save(std::string_view name, std::string_view rule,
                                       const SaveOptions& options) const {
  RETURN_IF_ERROR(membership::CheckCrowdName(name));
  std::optional<uint32_t> admitted_buckets;
  if (options.rollout_percent) {
    ASSIGN_OR_RETURN(admitted_buckets, membership::Rollout::BucketsOf(*options.rollout_percent));
  }
  const Position now = impl_->database.position();
  ASSIGN_OR_RETURN(const Query query, impl_->Prepare(rule, now));
  ASSIGN_OR_RETURN(const Selection selection, impl_->selector->Run(query, Want::kMembers, now));

  membership::Origin origin{.view = impl_->source(),
                            .rule = std::string(rule),
                            .live = options.live,
                            .position = selection.position,
                            .inputs_stamp = query.InputsStamp()};
  for (const auto& input : query.inputs) origin.inputs.push_back(input->entry.description().name);
  ASSIGN_OR_RETURN(const membership::Entry entry,
                   crowd::PublishVersion(impl_->loader.folder(), name, origin, selection.members,
                                         admitted_buckets));
  return entry.info();
}

absl::StatusOr<IdSet> Crowds::Members(std::string_view name) const {
  const std::string names[] = {std::string(name)};
  RETURN_IF_ERROR(impl_->live.Refresh(names));
  ASSIGN_OR_RETURN(const auto crowd, impl_->loader.Load(name));
  return IdSet(std::make_shared<bitmap::Members>(
      bitmap::Members{crowd->dictionary, crowd->ToBitset(), crowd->entry.file.size()}));
}

absl::Status Crowds::CatchUp() const {
  return impl_->live.RefreshTable(impl_->source().table_identity);
}

absl::Status Crowds::CatchUp(const Database& database, std::span<const std::string> names) {
  membership::CrowdLoader loader(PublishedFolderOf(database));
  return crowd::LiveCrowds(database, loader, nullptr).Refresh(names);
}

absl::Status Crowds::live_status() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->live_status;
}

const std::filesystem::path& Crowds::published_folder() const {
  return impl_->loader.folder().path();
}

}  // namespace rowloom
