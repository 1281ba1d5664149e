#include "membership/crowd_loader.h"

#include "bitmap/dictionary_folder.h"

namespace rowloom::membership {

absl::StatusOr<std::shared_ptr<const Crowd>> CrowdLoader::Load(std::string_view name) {
  ASSIGN_OR_RETURN(Entry entry, folder_.Read(name));
  const std::lock_guard lock(mutex_);
  std::weak_ptr<const Crowd>& known = crowds_[std::string(name)];
  std::shared_ptr<const Crowd> crowd = known.lock();
  if (crowd != nullptr && crowd->entry.description().stamp == entry.description().stamp &&
      crowd->entry.settings == entry.settings) {
    return crowd;
  }
  ASSIGN_OR_RETURN(MemberBits members, entry.file.ReadMembers());
  ASSIGN_OR_RETURN(bitmap::IdDictionary dictionary, DictionaryOf(entry.file));
  const Rollout rollout(name, entry.settings.admitted_buckets);
  // Not make_shared, whose one allocation would last as long as the weak pointer.
  known = crowd = std::make_unique<const Crowd>(
      Crowd{std::move(members), rollout, std::move(dictionary), std::move(entry)});
  return crowd;
}

// The dictionary is published before the crowd and read after it, so it is never the older one.
absl::StatusOr<bitmap::IdDictionary> CrowdLoader::DictionaryOf(const CrowdFile& file) {
  const uint64_t table = file.description().origin.view.table_identity;
  const Path path = folder_.DictionaryPath(table);
  const absl::StatusOr<bitmap::StoredDictionary> stored =
      bitmap::LoadDictionary(path, dictionaries_[table]);
  if (!absl::IsNotFound(stored.status())) RETURN_IF_ERROR(stored.status());
  if (!stored.ok() || stored->identity != file.description().dictionary ||
      stored->ids.size() < file.ordinals()) {
    return DataLoss(path.string(), " no longer holds the ids of crowd ",
                    Quoted(file.description().name), "; save the crowd again");
  }
  return dictionaries_[table] = stored->ids;
}

}  // namespace rowloom::membership
