#include "crowd/publisher.h"

#include <fcntl.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "bitmap/dictionary_folder.h"

namespace rowloom::crowd {
namespace {

using membership::CrowdFile;
using membership::Description;
using membership::Entry;
using membership::Origin;
using membership::PublishedFolder;
using membership::Settings;

constexpr int kKeptVersions = 5;

absl::StatusOr<File> LockFolder(const PublishedFolder& folder) {
  ASSIGN_OR_RETURN(File lock, File::Open(folder.LockPath(), O_RDWR | O_CREAT));
  RETURN_IF_ERROR(lock.Lock());
  return lock;
}

absl::Status RefuseCycle(const PublishedFolder& folder, std::string_view name,
                         const Origin& origin) {
  std::set<std::string> seen;
  for (const std::string& direct : origin.inputs) {
    for (std::vector<std::string> pending = {direct}; !pending.empty();) {
      const std::string input = std::move(pending.back());
      pending.pop_back();
      if (input == name) {
        return FailedPrecondition("live crowd ", Quoted(name), " would depend on itself",
                                  direct == name ? "" : Concat(", through ", Quoted(direct)));
      }
      if (!seen.insert(input).second) continue;
      ASSIGN_OR_RETURN(const Entry entry, folder.Read(input));
      if (!entry.origin().live) continue;
      pending.insert(pending.end(), entry.origin().inputs.begin(), entry.origin().inputs.end());
    }
  }
  return absl::OkStatus();
}

// Numbers are given out in order, so a search by halves finds the first free one.
absl::StatusOr<uint64_t> ClaimNumber(const PublishedFolder& folder, std::string_view name) {
  uint64_t taken = 0;
  uint64_t free = 1;
  for (; Exists(folder.NumberPath(free)); free *= 2) taken = free;
  while (free - taken > 1) {
    const uint64_t middle = taken + (free - taken) / 2;
    (Exists(folder.NumberPath(middle)) ? taken : free) = middle;
  }
  RETURN_IF_ERROR(CreateFolders(folder.NumberPath(free).parent_path()));
  RETURN_IF_ERROR(WriteCheckedFile(folder.NumberPath(free), kCrowdNumberFormat, name));
  return free;
}

absl::Status MarkLive(const Path& mark) {
  RETURN_IF_ERROR(CreateFolders(mark.parent_path()));
  RETURN_IF_ERROR(File::Open(mark, O_WRONLY | O_CREAT).status());
  return SyncFolder(mark.parent_path());
}

absl::StatusOr<CrowdFile> WriteMembers(const PublishedFolder& folder, const Path& version,
                                       Description description, const bitmap::Members& members) {
  ASSIGN_OR_RETURN(
      const bitmap::StoredDictionary stored,
      bitmap::StoreDictionary(folder.DictionaryPath(description.origin.view.table_identity),
                              members.dictionary));
  description.stamp = RandomIdentity();
  description.dictionary = stored.identity;
  return CrowdFile::Write(PublishedFolder::FilePath(version), description,
                          stored.ids.Translate(members.ordinals, members.dictionary));
}

}  // namespace

absl::StatusOr<Entry> PublishVersion(const PublishedFolder& folder, std::string_view name,
                                     const Origin& origin, const bitmap::Members& members,
                                     std::optional<uint32_t> admitted_buckets) {
  ASSIGN_OR_RETURN(const File lock, LockFolder(folder));
  if (origin.live) RETURN_IF_ERROR(RefuseCycle(folder, name, origin));
  ASSIGN_OR_RETURN(VersionedFolder::Draft draft, folder.Versions(name).StartDraft());
  const Description description{
      .name = std::string(name), .version = draft.previous().current + 1, .origin = origin};
  ASSIGN_OR_RETURN(CrowdFile file, WriteMembers(folder, draft.path(), description, members));

  Settings settings;
  if (description.version == 1) {
    ASSIGN_OR_RETURN(settings.number, ClaimNumber(folder, name));
  } else {
    ASSIGN_OR_RETURN(settings, folder.ParseSettings(name, draft.previous()));
  }
  settings.admitted_buckets = admitted_buckets.value_or(settings.admitted_buckets);

  const Path mark = folder.LivePath(origin.view.table_identity) / name;
  if (origin.live) RETURN_IF_ERROR(MarkLive(mark));
  RETURN_IF_ERROR(std::move(draft).Publish(kKeptVersions, settings.Serialize()).status());
  // A mark that stays behind costs a look, and does no harm.
  if (!origin.live) RemoveAll(mark).IgnoreError();
  return Entry{settings, std::move(file)};
}

absl::StatusOr<Entry> ReplaceMembers(const PublishedFolder& folder, const Entry& current,
                                     const Origin& origin, const bitmap::Members& members) {
  ASSIGN_OR_RETURN(const File lock, LockFolder(folder));
  Description description = current.description();
  ASSIGN_OR_RETURN(Entry entry, folder.Read(description.name));
  if (entry.description().stamp != description.stamp) {
    return Aborted("crowd ", Quoted(description.name), " was published again meanwhile");
  }
  description.origin = origin;
  const Path version = folder.Versions(description.name).VersionPath(description.version);
  ASSIGN_OR_RETURN(entry.file, WriteMembers(folder, version, std::move(description), members));
  return entry;
}

}  // namespace rowloom::crowd
