// Checkpoints, backups and restores. Each writes last the file that marks its folder as a database
// or a backup, so what a crash leaves under the temporary name is neither, unless it is whole.

#include "catalog/copy.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/checked_file.h"
#include "catalog/layout.h"
#include "catalog/tree.h"
#include "rowloom/catalog.h"
#include "rowloom/catalog.pb.h"
#include "store/access.h"
#include "store/layout.h"

namespace rowloom {
namespace catalog {
namespace {

using Transfer = absl::FunctionRef<absl::Status(const TreeEntry& file)>;

absl::Status MakeTree(std::span<const TreeEntry> entries, const Path& root, Transfer transfer) {
  RETURN_IF_ERROR(CreateFolders(root));
  for (const TreeEntry& entry : entries) {
    RETURN_IF_ERROR(entry.is_folder ? CreateFolders(root / entry.path) : transfer(entry));
  }
  return absl::OkStatus();
}

CopyReport Summarize(std::span<const TreeEntry> entries, Position position) {
  CopyReport report{.position = position};
  for (const TreeEntry& entry : entries) {
    report.files += entry.is_folder ? 0 : 1;
    report.bytes += entry.size;
  }
  return report;
}

std::vector<TreeEntry> EntriesOf(const BackupManifest& manifest) {
  std::vector<TreeEntry> entries;
  for (const auto& entry : manifest.entry())
    entries.push_back({entry.path(), entry.is_folder(), entry.size()});
  return entries;
}

// Fills a new folder with a database, and publishes it.
absl::StatusOr<CopyReport> MakeDatabase(std::vector<TreeEntry> entries, Position position,
                                        NewFolder folder, Transfer transfer) {
  const CopyReport report = Summarize(entries, position);
  const auto mark = std::ranges::find(entries, Path(store::kFormatFile), &TreeEntry::path);
  if (mark == entries.end()) return DataLoss("the copy lacks ", store::kFormatFile);
  const TreeEntry last = std::move(*mark);
  entries.erase(mark);
  RETURN_IF_ERROR(MakeTree(entries, folder.path(), transfer));
  RETURN_IF_ERROR(folder.Sync());
  RETURN_IF_ERROR(transfer(last));
  RETURN_IF_ERROR(std::move(folder).Publish());
  return report;
}

absl::Status LinkCrowds(const membership::PublishedFolder& crowds, const Path& to) {
  ASSIGN_OR_RETURN(const File no_saves, LockFile(crowds.LockPath()));
  ASSIGN_OR_RETURN(const std::vector<TreeEntry> entries, ListTree(crowds.path()));
  return MakeTree(entries, to, [&](const TreeEntry& file) {
    return LinkFile(crowds.path() / file.path, to / file.path, file.size);
  });
}

// Hard links to a whole database, in its scratch folder.
absl::StatusOr<TempFolder> Capture(const Database& database) {
  const store::Store& store = *store::Access::StoreOf(database);
  // The crowds go first, so that none of them is ahead of the store.
  ASSIGN_OR_RETURN(const TempFolder early, store.NewScratchFolder());
  const Path crowds = Membership::FolderOf(early.path());
  if (Exists(CrowdsOf(database).path())) RETURN_IF_ERROR(LinkCrowds(CrowdsOf(database), crowds));
  ASSIGN_OR_RETURN(TempFolder frozen, store.Freeze());
  if (Exists(crowds)) RETURN_IF_ERROR(Rename(crowds, Membership::FolderOf(frozen.path())));
  if (const Path packages = database.folder() / kPackagesFile; Exists(packages)) {
    RETURN_IF_ERROR(DigestFile(packages, frozen.path() / kPackagesFile).status());
  }
  return frozen;
}

// Opens a captured database, which changes its files.
absl::StatusOr<Database> OpenCaptured(const Path& folder) {
  return Database::Open(folder, {.create_if_missing = false,
                                 .memory_bytes = size_t{32} << 20,
                                 .background_maintenance = false});
}

absl::StatusOr<Position> PositionOf(const Path& captured) {
  ASSIGN_OR_RETURN(const Database database, OpenCaptured(captured));
  return database.position();
}

absl::StatusOr<BackupManifest> ReadManifest(const Path& backup) {
  const Path path = backup / kBackupFile;
  if (!Exists(path)) return NotFound("there is no backup in ", backup.string());
  ASSIGN_OR_RETURN(const std::string bytes, ReadCheckedFile(path, kBackupFormat));
  const auto leaves_folder = [](const BackupManifest::Entry& entry) {
    const Path name = entry.path();
    return name.is_absolute() || std::ranges::count(name, Path("..")) > 0;
  };
  BackupManifest manifest;
  if (!manifest.ParseFromString(bytes) || std::ranges::any_of(manifest.entry(), leaves_folder)) {
    return DataLoss(path.string(), " is damaged: its list of files is malformed");
  }
  return manifest;
}

// Reads one file of a backup, and copies it if `copy` is given.
absl::Status CheckFile(const Path& backup, const BackupManifest::Entry& entry,
                       const std::optional<Path>& copy = std::nullopt) {
  const Path path = backup / kBackupFolder / entry.path();
  if (!Exists(path)) return DataLoss(path.string(), " is missing");
  if (entry.is_folder()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Digest digest, DigestFile(path, copy));
  if (digest == Digest{entry.size(), entry.checksum()}) return absl::OkStatus();
  return DataLoss(path.string(), " is damaged: it fails its checksum");
}

absl::Status CheckFiles(const Path& backup, const BackupManifest& manifest) {
  for (const auto& entry : manifest.entry()) RETURN_IF_ERROR(CheckFile(backup, entry));
  return absl::OkStatus();
}

absl::StatusOr<BackupManifest> CopyFiles(const Path& from, const Path& to) {
  ASSIGN_OR_RETURN(const std::vector<TreeEntry> entries, ListTree(from));
  BackupManifest manifest;
  RETURN_IF_ERROR(CreateFolders(to));
  for (const TreeEntry& entry : entries) {
    BackupManifest::Entry& listed = *manifest.add_entry();
    listed.set_path(entry.path.string());
    listed.set_is_folder(entry.is_folder);
    if (entry.is_folder) {
      RETURN_IF_ERROR(CreateFolders(to / entry.path));
      continue;
    }
    ASSIGN_OR_RETURN(const Digest digest, DigestFile(from / entry.path, to / entry.path));
    listed.set_size(digest.size);
    listed.set_checksum(digest.checksum);
  }
  return manifest;
}

}  // namespace

absl::StatusOr<Position> VerifyBackup(const Path& backup) {
  ASSIGN_OR_RETURN(const BackupManifest manifest, ReadManifest(backup));
  RETURN_IF_ERROR(CheckFiles(backup, manifest));
  return Position{manifest.epoch(), manifest.sequence()};
}

}  // namespace catalog

using catalog::NewFolder;
using catalog::TreeEntry;

absl::StatusOr<CopyReport> Checkpoint(const Database& database,
                                      const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(NewFolder target, NewFolder::Begin(folder, database.folder()));
  ASSIGN_OR_RETURN(const File turn, catalog::TakeTurn(database));
  ASSIGN_OR_RETURN(const TempFolder captured, catalog::Capture(database));
  ASSIGN_OR_RETURN(const Position position, catalog::PositionOf(captured.path()));
  RETURN_IF_ERROR(RemoveAll(captured.path() / store::kOwnerFile));
  ASSIGN_OR_RETURN(std::vector<TreeEntry> entries, catalog::ListTree(captured.path()));
  const Path to = target.path();
  return catalog::MakeDatabase(
      std::move(entries), position, std::move(target), [&](const TreeEntry& file) {
        return catalog::LinkFile(captured.path() / file.path, to / file.path, file.size);
      });
}

absl::StatusOr<CopyReport> Backup(const Database& database, const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(NewFolder target, NewFolder::Begin(folder, database.folder()));
  ASSIGN_OR_RETURN(const File turn, catalog::TakeTurn(database));
  ASSIGN_OR_RETURN(const TempFolder captured, catalog::Capture(database));
  ASSIGN_OR_RETURN(catalog::BackupManifest manifest,
                   catalog::CopyFiles(captured.path(), target.path() / catalog::kBackupFolder));
  RETURN_IF_ERROR(catalog::CheckFiles(target.path(), manifest));

  // A faithful copy of damage is no backup.
  const absl::StatusOr<Database> original = catalog::OpenCaptured(captured.path());
  const absl::StatusOr<VerifyReport> verified =
      original.ok() ? Verify(*original) : original.status();
  RETURN_IF_ERROR(Annotate(verified.status(), "cannot back up ", database.folder().string()));
  manifest.set_epoch(verified->position.epoch);
  manifest.set_sequence(verified->position.sequence);

  RETURN_IF_ERROR(target.Sync());
  RETURN_IF_ERROR(WriteCheckedFile(target.path() / catalog::kBackupFile, kBackupFormat,
                                   manifest.SerializeAsString()));
  RETURN_IF_ERROR(std::move(target).Publish());
  return catalog::Summarize(catalog::EntriesOf(manifest), verified->position);
}

absl::StatusOr<CopyReport> Restore(const std::filesystem::path& backup,
                                   const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(const catalog::BackupManifest manifest, catalog::ReadManifest(backup));
  ASSIGN_OR_RETURN(NewFolder target, NewFolder::Begin(folder, backup));
  std::map<Path, const catalog::BackupManifest::Entry*> listed;
  for (const auto& entry : manifest.entry()) listed[entry.path()] = &entry;
  const Path to = target.path();
  return catalog::MakeDatabase(
      catalog::EntriesOf(manifest), {manifest.epoch(), manifest.sequence()}, std::move(target),
      [&](const TreeEntry& file) {
        return catalog::CheckFile(backup, *listed[file.path], to / file.path);
      });
}

}  // namespace rowloom
