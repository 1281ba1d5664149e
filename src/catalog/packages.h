// A database's list of the search packages that catalogs have declared for it.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "rowloom/database.h"

namespace rowloom::catalog {

struct ListedPackage {
  std::string table;
  Path folder;
  Path database;  // Where the database was when the package was declared.
};

absl::StatusOr<std::vector<ListedPackage>> ListPackages(const Database& database);

// Durably lists a package, in place of any other in that folder. The caller has the turn.
absl::Status AddPackage(const Database& database, const std::string& table, const Path& folder);

}  // namespace rowloom::catalog
