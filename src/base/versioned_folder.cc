#include "base/versioned_folder.h"

#include <fcntl.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/bytes.h"
#include "base/checked_file.h"
#include "base/status.h"

namespace rowloom {
namespace {

// Its payload is the current version (8 bytes), then the settings.
constexpr std::string_view kStateFile = "CURRENT";
// The first thing that a writer creates, so it also marks the folder as ours.
constexpr std::string_view kLockFile = "rowloom.lock";

std::optional<uint64_t> VersionOf(std::string_view name) {
  uint64_t version = 0;
  if (name.starts_with('v') && absl::SimpleAtoi(ToAbsl(name.substr(1)), &version)) return version;
  return std::nullopt;
}

}  // namespace

Path VersionedFolder::VersionPath(uint64_t version) const { return folder_ / Concat("v", version); }

bool VersionedFolder::IsOurs() const { return Exists(folder_ / kLockFile); }

absl::StatusOr<VersionedFolder::State> VersionedFolder::ReadState() const {
  if (!Exists(folder_ / kStateFile)) return NotFound("nothing is published in ", folder_.string());
  ASSIGN_OR_RETURN(const CheckedFile file,
                   CheckedFile::Open(folder_ / kStateFile, kFolderStateFormat));
  ASSIGN_OR_RETURN(std::string_view bytes, file.ReadAll());
  State state;
  if (!ConsumeFixed(bytes, state.current)) return file.Damaged("it names no version");
  state.settings = bytes;
  return state;
}

absl::Status VersionedFolder::OpenCurrent(
    const std::function<absl::Status(const Path& version, const State& state)>& open) const {
  ASSIGN_OR_RETURN(State state, ReadState());
  while (true) {
    absl::Status opened = open(VersionPath(state.current), state);
    if (opened.ok()) return opened;
    ASSIGN_OR_RETURN(State now, ReadState());
    if (now.current == state.current) return opened;
    state = std::move(now);
  }
}

absl::StatusOr<VersionedFolder::Draft> VersionedFolder::StartDraft() const {
  RETURN_IF_ERROR(CreateFolders(folder_));
  ASSIGN_OR_RETURN(std::vector<std::string> names, ListFolder(folder_));
  if (!names.empty() && !IsOurs()) {
    return FailedPrecondition(folder_.string(), " holds other files, such as ", Quoted(names[0]),
                              "; choose a new or empty folder");
  }
  ASSIGN_OR_RETURN(File lock, File::Open(folder_ / kLockFile, O_RDWR | O_CREAT));
  RETURN_IF_ERROR(lock.Lock());

  State previous;
  if (Exists(folder_ / kStateFile)) {
    ASSIGN_OR_RETURN(previous, ReadState());
  }
  ASSIGN_OR_RETURN(names, ListFolder(folder_));
  for (const std::string& name : names) {
    // A crash leaves a draft, or the next version with no state that points to it.
    if (name.starts_with(kDraftPrefix) || VersionOf(name) == previous.current + 1) {
      RETURN_IF_ERROR(RemoveAll(folder_ / name));
    }
  }
  ASSIGN_OR_RETURN(TempFolder files, TempFolder::Create(folder_, kDraftPrefix));
  return Draft(folder_, std::move(lock), std::move(files), std::move(previous));
}

absl::Status VersionedFolder::KeepOnlyCurrent() const {
  ASSIGN_OR_RETURN(const Draft held, StartDraft());
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(folder_));
  for (const std::string& name : names) {
    const uint64_t current = held.previous().current;
    if (VersionOf(name).value_or(current) != current) RETURN_IF_ERROR(RemoveAll(folder_ / name));
  }
  return SyncFolder(folder_);
}

VersionedFolder::Draft::Draft(Path folder, File lock, TempFolder files, State previous)
    : folder_(std::move(folder)),
      lock_(std::move(lock)),
      files_(std::move(files)),
      previous_(std::move(previous)) {}

absl::StatusOr<uint64_t> VersionedFolder::Draft::Publish(int keep, std::string_view settings) && {
  const File lock = std::move(lock_);
  const uint64_t version = previous_.current + 1;
  RETURN_IF_ERROR(SyncFolder(path()));
  RETURN_IF_ERROR(Rename(path(), VersionedFolder(folder_).VersionPath(version)));
  RETURN_IF_ERROR(SyncFolder(folder_));
  std::string state;
  AppendFixed(state, version);
  state.append(settings);
  RETURN_IF_ERROR(WriteCheckedFile(folder_ / kStateFile, kFolderStateFormat, state));

  // The version is out. What cannot be pruned now will be at the next publish.
  for (const std::string& name : ListFolder(folder_).value_or(std::vector<std::string>())) {
    const std::optional<uint64_t> old = VersionOf(name);
    if (old.has_value() && *old + std::max(keep, 1) <= version) {
      RemoveAll(folder_ / name).IgnoreError();
    }
  }
  return version;
}

}  // namespace rowloom
