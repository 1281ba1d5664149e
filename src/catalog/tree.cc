#include "catalog/tree.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

#include "base/checked_file.h"
#include "base/hash.h"
#include "base/status.h"
#include "base/versioned_folder.h"
#include "format/source.h"

namespace rowloom::catalog {
namespace {

absl::Status AddEntries(const Path& root, const Path& folder, std::vector<TreeEntry>& entries) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(root / folder));
  for (const std::string& name : names) {
    if (name.starts_with(VersionedFolder::kDraftPrefix) || name.ends_with(kPartialSuffix)) continue;
    const Path path = folder / name;
    struct stat info{};
    absl::Status status;
    if (stat((root / path).c_str(), &info) != 0) {
      status = ErrnoError("examine", root / path);
    } else if (S_ISDIR(info.st_mode)) {
      entries.push_back({.path = path, .is_folder = true});
      status = AddEntries(root, path, entries);
    } else if (S_ISREG(info.st_mode)) {
      entries.push_back({.path = path, .size = static_cast<uint64_t>(info.st_size)});
    }
    if (!absl::IsNotFound(status)) RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

absl::Status CheckUnused(const Path& target) {
  std::error_code error;
  if (!Exists(target) ||
      (std::filesystem::is_directory(target, error) && std::filesystem::is_empty(target, error))) {
    return absl::OkStatus();
  }
  return AlreadyExists(target.string(), " exists already; choose a new or empty folder");
}

}  // namespace

absl::StatusOr<Path> Canonical(const Path& path) {
  std::error_code error;
  Path canonical = std::filesystem::absolute(path, error);
  if (!error) canonical = std::filesystem::weakly_canonical(canonical, error);
  if (error)
    return absl::ErrnoToStatus(error.value(), Concat("cannot resolve ", Quoted(path.string())));
  return canonical.has_filename() ? canonical : canonical.parent_path();
}

absl::Status CheckOutside(const Path& folder, const Path& path) {
  ASSIGN_OR_RETURN(const Path outer, Canonical(folder));
  ASSIGN_OR_RETURN(const Path inner, Canonical(path));
  if (std::ranges::mismatch(outer, inner).in1 != outer.end()) return absl::OkStatus();
  return InvalidArgument(path.string(), " lies in ", folder.string(),
                         "; choose a folder outside it");
}

absl::StatusOr<std::vector<TreeEntry>> ListTree(const Path& root) {
  std::vector<TreeEntry> entries;
  RETURN_IF_ERROR(AddEntries(root, "", entries));
  return entries;
}

absl::Status LinkFile(const Path& from, const Path& to, uint64_t size) {
  if (size == 0) return File::Open(to, O_WRONLY | O_CREAT | O_EXCL).status();
  if (link(from.c_str(), to.c_str()) == 0) return absl::OkStatus();
  if (errno != EXDEV) return ErrnoError("link", to);
  return FailedPrecondition("a checkpoint must be on the database's file system; make a backup");
}

absl::StatusOr<Digest> DigestFile(const Path& path, const std::optional<Path>& copy) {
  // Each piece's hash seeds the next one's, so this size is part of the backup format.
  constexpr size_t kPieceBytes = size_t{256} << 10;
  ASSIGN_OR_RETURN(Input input, FileInput(path));
  const auto source = format::InputSource(std::move(input));
  std::optional<File> out;
  if (copy) {
    ASSIGN_OR_RETURN(out, File::Open(*copy, O_WRONLY | O_CREAT | O_EXCL));
  }
  Digest digest;
  std::string piece;
  for (bool has_more = true; has_more; piece.clear()) {
    ASSIGN_OR_RETURN(has_more, source->Append(kPieceBytes, piece));
    digest = {digest.size + piece.size(), StableHash(piece, digest.checksum)};
    if (out) RETURN_IF_ERROR(out->Write(piece));
  }
  if (!out) return digest;
  RETURN_IF_ERROR(out->Sync());
  // So that reading it back reads the disk, and a large copy does not crowd out the database.
  posix_fadvise(out->descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  return digest;
}

absl::StatusOr<NewFolder> NewFolder::Begin(const Path& target, const Path& source) {
  RETURN_IF_ERROR(CheckOutside(source, target));
  RETURN_IF_ERROR(CheckUnused(target));
  ASSIGN_OR_RETURN(Path place, Canonical(target));
  struct stat info{};
  if (stat(source.c_str(), &info) != 0) return ErrnoError("examine", source);
  mode_t mode = info.st_mode & (S_IRWXG | S_IRWXO);
  if (stat(place.c_str(), &info) == 0) mode &= info.st_mode;
  RETURN_IF_ERROR(CreateFolders(place.parent_path()));
  ASSIGN_OR_RETURN(TempFolder draft,
                   TempFolder::Create(place.parent_path(), "rowloom-unfinished-"));
  if (stat(draft.path().c_str(), &info) != 0 ||
      chmod(draft.path().c_str(), info.st_mode & (mode | S_IRWXU | S_ISGID)) != 0) {
    return ErrnoError("protect", draft.path());
  }
  return NewFolder(std::move(place), std::move(draft));
}

absl::Status NewFolder::Sync() const {
  ASSIGN_OR_RETURN(const std::vector<TreeEntry> entries, ListTree(path()));
  for (const TreeEntry& entry : entries) {
    if (entry.is_folder) RETURN_IF_ERROR(SyncFolder(path() / entry.path));
  }
  return SyncFolder(path());
}

absl::Status NewFolder::Publish() && {
  RETURN_IF_ERROR(SyncFolder(path()));
  // A rename replaces an empty folder, and nothing else.
  if (absl::Status renamed = Rename(path(), target_); !renamed.ok()) {
    RETURN_IF_ERROR(CheckUnused(target_));
    return renamed;
  }
  return SyncFolder(target_.parent_path());
}

}  // namespace rowloom::catalog
