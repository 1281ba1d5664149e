// The files that this folder adds to a database, and those of a backup.

#pragma once

#include <fcntl.h>

#include <string_view>

#include "base/files.h"
#include "base/status.h"
#include "membership/published_folder.h"
#include "rowloom/database.h"

namespace rowloom::catalog {

// In a database, a DeclaredPackages. Absent until a catalog declares an index.
inline constexpr std::string_view kPackagesFile = "rowloom.packages";
// In a database, locked by whoever is applying, copying or erasing.
inline constexpr std::string_view kTurnFile = "rowloom.turn";

// In a backup, a BackupManifest. The last file to be created.
inline constexpr std::string_view kBackupFile = "rowloom.backup";
// In a backup, the database's files. They lie one level down, so that the backup cannot be opened,
// and so changed, by mistake.
inline constexpr std::string_view kBackupFolder = "files";

// Waits for the lock, which holds until the result goes.
inline absl::StatusOr<File> LockFile(const Path& path) {
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDONLY | O_CREAT));
  RETURN_IF_ERROR(file.Lock());
  return file;
}

inline absl::StatusOr<File> TakeTurn(const Database& database) {
  return LockFile(database.folder() / kTurnFile);
}

inline membership::PublishedFolder CrowdsOf(const Database& database) {
  return membership::PublishedFolder(Membership::FolderOf(database.folder()));
}

}  // namespace rowloom::catalog
