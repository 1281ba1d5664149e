#include "bitmap/dictionary_folder.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/versioned_folder.h"

namespace rowloom::bitmap {
namespace {

std::string FileName(uint64_t fingerprint) {
  return Concat(absl::Hex(fingerprint, absl::kZeroPad16), ".ids");
}

absl::StatusOr<IdSegment> OpenSegment(const Path& version, uint64_t fingerprint,
                                      const IdDictionary& known) {
  const Path path = version / FileName(fingerprint);
  if (!Exists(path)) return DataLoss(path.string(), " is missing");
  const auto shared = std::ranges::find(known.segments(), fingerprint, &IdSegment::fingerprint);
  if (shared != known.segments().end()) return *shared;
  ASSIGN_OR_RETURN(CheckedFile file, CheckedFile::Open(path, kIdDictionaryFormat));
  return IdSegment::Open(std::move(file));
}

absl::StatusOr<StoredDictionary> OpenVersion(const Path& version, std::string_view settings,
                                             const IdDictionary& known) {
  uint64_t identity = 0;
  if (!ConsumeFixed(settings, identity)) return DataLoss(version.string(), " has no identity");
  std::vector<IdSegment> segments;
  for (uint64_t fingerprint = 0; ConsumeFixed(settings, fingerprint);) {
    ASSIGN_OR_RETURN(IdSegment segment, OpenSegment(version, fingerprint, known));
    if (segment.fingerprint() != fingerprint ||
        segment.first() != (segments.empty() ? 0 : segments.back().end())) {
      return segment.file().Damaged("it belongs to another dictionary");
    }
    segments.push_back(std::move(segment));
  }
  return StoredDictionary{identity, IdDictionary(std::move(segments))};
}

absl::Status WriteSegment(const IdSegment& segment, const Path& previous, const Path& draft) {
  const std::string name = FileName(segment.fingerprint());
  std::error_code cannot_link;
  std::filesystem::create_hard_link(previous / name, draft / name, cannot_link);
  if (!cannot_link) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string_view bytes, segment.file().ReadAll());
  return WriteCheckedFile(draft / name, kIdDictionaryFormat, bytes);
}

}  // namespace

absl::StatusOr<StoredDictionary> LoadDictionary(const Path& folder, const IdDictionary& known) {
  absl::StatusOr<StoredDictionary> stored;
  RETURN_IF_ERROR(VersionedFolder(folder).OpenCurrent(
      [&](const Path& version, const VersionedFolder::State& state) {
        stored = OpenVersion(version, state.settings, known);
        return stored.status();
      }));
  return stored;
}

absl::StatusOr<StoredDictionary> StoreDictionary(const Path& folder, const IdDictionary& ids) {
  const VersionedFolder versions(folder);
  ASSIGN_OR_RETURN(VersionedFolder::Draft draft, versions.StartDraft());
  const bool is_new = draft.previous().current == 0;
  const Path previous = versions.VersionPath(draft.previous().current);
  StoredDictionary stored{.identity = RandomIdentity()};
  if (!is_new) {
    ASSIGN_OR_RETURN(stored, OpenVersion(previous, draft.previous().settings, ids));
  }
  const uint32_t old_size = stored.ids.size();
  ASSIGN_OR_RETURN(stored.ids, stored.ids.Including(ids));
  if (!is_new && stored.ids.size() == old_size) return stored;

  std::string settings;
  AppendFixed(settings, stored.identity);
  for (const IdSegment& segment : stored.ids.segments()) {
    RETURN_IF_ERROR(WriteSegment(segment, previous, draft.path()));
    AppendFixed(settings, segment.fingerprint());
  }
  RETURN_IF_ERROR(std::move(draft).Publish(/*keep=*/1, settings).status());
  return stored;
}

}  // namespace rowloom::bitmap
