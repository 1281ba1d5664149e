// Work that spans a database's store, packages and crowds. See docs/operations.md.
//
// Each call works beside readers, writers and crowd saves. On one database, those that change or
// copy it take turns.

#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/database.h"
#include "rowloom/input.h"

namespace rowloom {

struct AppliedChange {
  enum class Action {
    kCreateTable,
    kAdoptTable,
    kExtendType,
    kSetRetention,
    kAddColumn,
    kChangeColumn,
    kDropColumn,
    kSaveView,
    kBuildIndex,
  };

  Action action;
  std::string table;
  std::string name;  // Of the column or view, or the package's folder. Otherwise empty.

  friend bool operator==(const AppliedChange&, const AppliedChange&) = default;
};

struct ApplyReport {
  std::vector<AppliedChange> changes;  // Empty if the database was as the catalog declares.
  std::vector<std::string> notes;      // What may surprise the user, a sentence each.
};

// Gives the database the tables, columns, views and indexes that a catalog file declares; its
// format is in proto/rowloom/catalog.proto. What the file does not mention stays as it is.
//
// The whole file is first tried on the tables' schemas alone, so a fault in it changes nothing, and
// the error names its file and line. Only a stored value that does not fit an adopting type, or the
// disk, can stop it half-way. Applying it again then does the rest.
absl::StatusOr<ApplyReport> Apply(const Database& database, const std::filesystem::path& catalog);
// The same for a catalog from anywhere, whose paths are relative to `folder`.
absl::StatusOr<ApplyReport> Apply(const Database& database, Input catalog,
                                  const std::filesystem::path& folder);

struct CopyReport {
  Position position;  // The copy holds exactly the commits up to here.
  uint64_t files = 0;
  uint64_t bytes = 0;
};

// These three copy a database's tables, log, consumers and crowds to a folder that must be new or
// empty, or give AlreadyExists. The folder appears whole and durable, or not at all.

// Makes a database out of hard links, so it is quick and must be on the same file system.
absl::StatusOr<CopyReport> Checkpoint(const Database& database,
                                      const std::filesystem::path& folder);
// Makes a backup that shares nothing with the database. DataLoss if the database is damaged, or the
// copy does not read back.
absl::StatusOr<CopyReport> Backup(const Database& database, const std::filesystem::path& folder);
// Makes a database from a backup. DataLoss if that is damaged.
absl::StatusOr<CopyReport> Restore(const std::filesystem::path& backup,
                                   const std::filesystem::path& folder);

struct VerifyReport {
  enum class Kind { kDatabase, kBackup, kPackage };

  Kind kind;
  Position position;
};

// Reads every cell, log event and crowd against its checksum. DataLoss on any damage.
absl::StatusOr<VerifyReport> Verify(const Database& database);
// The same for a backup, a search package, or a database that nobody holds, which it opens with
// `options`. NotFound if the folder is none of these.
absl::StatusOr<VerifyReport> Verify(const std::filesystem::path& folder,
                                    DatabaseOptions options = {});

struct EraseReport {
  Position position;
  std::vector<std::filesystem::path> rebuilt;  // Packages.
  // Where the rows' values may still be, a sentence each. Never empty.
  std::vector<std::string> unreached;
};

// EraseRows of rowloom/maintenance.h, and then the same for what follows the table: republishes its
// live crowds, rebuilds the packages that a catalog declared for it, and removes their older
// versions. After an error some of that remains to do; call again. ReadmitRows lifts the refusal.
absl::StatusOr<EraseReport> Erase(const TableHandle& table, std::span<const RowId> ids,
                                  absl::Duration timeout = absl::Minutes(1));

}  // namespace rowloom
