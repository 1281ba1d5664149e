#include "crowd/live_crowds.h"

#include <algorithm>
#include <utility>

#include "crowd/publisher.h"
#include "rowloom/view.h"

namespace rowloom::crowd {

using membership::Entry;
using membership::Origin;

LiveCrowds::LiveCrowds(Database database, membership::CrowdLoader& loader,
                       std::shared_ptr<Selector> shared)
    : database_(std::move(database)), loader_(loader) {
  if (shared != nullptr) selectors_.push_back(std::move(shared));
}

absl::Status LiveCrowds::Refresh(std::span<const std::string> names) {
  Pass pass{.now = database_.position()};
  absl::Status status;
  for (const std::string& name : names) {
    const std::lock_guard lock(mutex_);
    status.Update(Visit(name, pass));
  }
  return status;
}

absl::Status LiveCrowds::RefreshTable(uint64_t table_identity) {
  const Path marks = loader_.folder().LivePath(table_identity);
  if (!Exists(marks)) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::vector<std::string> names, ListFolder(marks));
  // A crowd is marked before its first version is out.
  std::erase_if(names, [&](const std::string& name) {
    return absl::IsNotFound(loader_.folder().Versions(name).ReadState().status());
  });
  return Refresh(names);
}

absl::Status LiveCrowds::Visit(const std::string& name, Pass& pass) {
  const auto [done, is_new] = pass.done.try_emplace(name);
  if (!is_new) return done->second;
  absl::Status status;
  do {
    status = Update(name, pass);
  } while (absl::IsAborted(status));
  return done->second = status;
}

absl::Status LiveCrowds::Update(const std::string& name, Pass& pass) {
  ASSIGN_OR_RETURN(const Entry entry, loader_.folder().Read(name));
  Origin origin = entry.origin();
  if (!origin.live) return absl::OkStatus();
  for (const std::string& input : origin.inputs) RETURN_IF_ERROR(Visit(input, pass));
  const absl::StatusOr<Prepared> prepared = Prepare(origin);
  RETURN_IF_ERROR(Annotate(prepared.status(), "live crowd ", Quoted(name)));
  const auto& [selector, query] = *prepared;
  origin.inputs_stamp = query.InputsStamp();

  Verified& verified = verified_[name];
  const bool first_look = verified.stamp == 0;
  if (verified.stamp != entry.description().stamp) {
    verified = {entry.description().stamp, origin.position, entry.origin().inputs_stamp};
  }
  if (verified.inputs_stamp == origin.inputs_stamp) {
    ASSIGN_OR_RETURN(const bool changed,
                     selector->tags().MayHaveChanged(verified.position, pass.now));
    if (!changed) {
      if (verified.position.sequence < pass.now.sequence) verified.position = pass.now;
      return absl::OkStatus();
    }
  }

  ASSIGN_OR_RETURN(const Selection selection,
                   selector->Run(query, Selector::Want::kMembers, database_.position()));
  origin.position = selection.position;
  // Unchanged members are written once, so that the next process need not read the table for them.
  if (first_look || !IsPublished(entry, selection.members)) {
    ASSIGN_OR_RETURN(const Entry replaced,
                     ReplaceMembers(loader_.folder(), entry, origin, selection.members));
    verified.stamp = replaced.description().stamp;
  }
  verified.position = origin.position;
  verified.inputs_stamp = origin.inputs_stamp;
  return absl::OkStatus();
}

absl::StatusOr<LiveCrowds::Prepared> LiveCrowds::Prepare(const Origin& origin) {
  const auto prepare = [&](Selector& selector) -> absl::StatusOr<Prepared> {
    ASSIGN_OR_RETURN(Query query, selector.Prepare(origin.rule));
    return Prepared{&selector, std::move(query)};
  };
  for (const std::shared_ptr<Selector>& selector : selectors_) {
    if (selector->tags().feed().source() != origin.view) continue;
    // A view that was opened before the table gained a field refuses a rule that names it.
    absl::StatusOr<Prepared> prepared = prepare(*selector);
    if (!absl::IsInvalidArgument(prepared.status())) return prepared;
  }
  ASSIGN_OR_RETURN(const DynamicTable table, database_.OpenTable(origin.view.table));
  ASSIGN_OR_RETURN(const ViewHandle view, ViewHandle::Open(table, {.columns = origin.view.columns,
                                                                   .filter = origin.view.filter}));
  if (view.feed()->source() != origin.view) {
    return FailedPrecondition("it was saved from another table named ", Quoted(table.name()),
                              "; save it again");
  }
  auto selector = std::make_shared<Selector>(view.feed(), loader_, /*background=*/false);
  ASSIGN_OR_RETURN(Prepared prepared, prepare(*selector));
  selectors_.push_back(std::move(selector));
  return prepared;
}

// False too if the published members cannot be read: writing them again mends them.
bool LiveCrowds::IsPublished(const Entry& entry, const bitmap::Members& members) {
  if (entry.file.size() != members.size) return false;
  const auto published = loader_.Load(entry.description().name);
  if (!published.ok()) return false;
  const membership::Crowd& crowd = **published;
  return crowd.entry.description().stamp == entry.description().stamp &&
         members.dictionary.Translate(crowd.ToBitset(), crowd.dictionary) == members.ordinals;
}

}  // namespace rowloom::crowd
