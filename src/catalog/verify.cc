#include <utility>

#include "base/checked_file.h"
#include "catalog/copy.h"
#include "catalog/layout.h"
#include "catalog/packages.h"
#include "catalog/tree.h"
#include "index/package.h"
#include "membership/crowd_loader.h"
#include "rowloom/catalog.h"
#include "rowloom/stats.h"
#include "store/layout.h"

namespace rowloom {
namespace catalog {
namespace {

// Every block of every version, current or not. Locks and marks are empty.
absl::Status VerifyCheckedFiles(const Path& root) {
  ASSIGN_OR_RETURN(const std::vector<TreeEntry> entries, ListTree(root));
  for (const TreeEntry& entry : entries) {
    if (entry.size == 0) continue;
    const absl::Status status = VerifyCheckedFile(root / entry.path);
    if (!absl::IsNotFound(status)) RETURN_IF_ERROR(status);  // A version may be pruned meanwhile.
  }
  return absl::OkStatus();
}

absl::Status VerifyCrowds(const membership::PublishedFolder& crowds) {
  if (!Exists(crowds.NamedPath())) return absl::OkStatus();
  ASSIGN_OR_RETURN(const File no_saves, LockFile(crowds.LockPath()));
  RETURN_IF_ERROR(VerifyCheckedFiles(crowds.path()));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(crowds.NamedPath()));
  membership::CrowdLoader loader(crowds);
  for (const std::string& name : names) {
    // A first save that failed leaves a folder and no crowd.
    if (absl::IsNotFound(crowds.Versions(name).ReadState().status())) continue;
    const absl::Status loaded = loader.Load(name).status();
    if (absl::IsNotFound(loaded)) return DataLoss("a file of crowd ", Quoted(name), " is missing");
    RETURN_IF_ERROR(loaded);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace catalog

absl::StatusOr<VerifyReport> Verify(const Database& database) {
  // The open has read it, if the database is on disk, but perhaps long ago.
  if (const Path format = database.folder() / store::kFormatFile; Exists(format)) {
    RETURN_IF_ERROR(VerifyCheckedFile(format));
  }
  ASSIGN_OR_RETURN(const DatabaseStats stats, ReadStats(database, StatsDepth::kVerify));
  RETURN_IF_ERROR(catalog::ListPackages(database).status());
  RETURN_IF_ERROR(catalog::VerifyCrowds(catalog::CrowdsOf(database)));
  return VerifyReport{VerifyReport::Kind::kDatabase, stats.position};
}

absl::StatusOr<VerifyReport> Verify(const std::filesystem::path& folder, DatabaseOptions options) {
  if (Exists(folder / store::kFormatFile)) {
    options.create_if_missing = false;
    options.background_maintenance = false;
    ASSIGN_OR_RETURN(const Database database, Database::Open(folder, options));
    return Verify(database);
  }
  if (Exists(folder / catalog::kBackupFile)) {
    ASSIGN_OR_RETURN(const Position position, catalog::VerifyBackup(folder));
    return VerifyReport{VerifyReport::Kind::kBackup, position};
  }
  const absl::StatusOr<index::Package> package = index::Package::Open(folder);
  if (absl::IsNotFound(package.status())) {
    return NotFound("there is no database, backup or search package in ", folder.string());
  }
  RETURN_IF_ERROR(package.status());
  RETURN_IF_ERROR(catalog::VerifyCheckedFiles(folder));
  return VerifyReport{VerifyReport::Kind::kPackage, package->position};
}

}  // namespace rowloom
