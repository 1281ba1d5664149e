#include "catalog/packages.h"

#include "base/checked_file.h"
#include "catalog/layout.h"
#include "catalog/tree.h"
#include "rowloom/catalog.pb.h"

namespace rowloom::catalog {

absl::StatusOr<std::vector<ListedPackage>> ListPackages(const Database& database) {
  const Path path = database.folder() / kPackagesFile;
  std::vector<ListedPackage> packages;
  if (!Exists(path)) return packages;
  ASSIGN_OR_RETURN(const std::string bytes, ReadCheckedFile(path, kPackageListFormat));
  DeclaredPackages stored;
  if (!stored.ParseFromString(bytes))
    return DataLoss(path.string(), " is damaged: it does not parse");
  for (const auto& each : stored.package()) {
    packages.push_back({each.table(), each.folder(), each.database()});
  }
  return packages;
}

absl::Status AddPackage(const Database& database, const std::string& table, const Path& folder) {
  ASSIGN_OR_RETURN(const Path home, Canonical(database.folder()));
  ASSIGN_OR_RETURN(std::vector<ListedPackage> packages, ListPackages(database));
  for (const ListedPackage& each : packages) {
    if (each.folder == folder && each.table == table && each.database == home)
      return absl::OkStatus();
  }
  std::erase_if(packages, [&](const ListedPackage& each) { return each.folder == folder; });
  packages.push_back({table, folder, home});
  DeclaredPackages stored;
  for (const ListedPackage& each : packages) {
    DeclaredPackages::Package& added = *stored.add_package();
    added.set_table(each.table);
    added.set_folder(each.folder.string());
    added.set_database(each.database.string());
  }
  return WriteCheckedFile(database.folder() / kPackagesFile, kPackageListFormat,
                          stored.SerializeAsString());
}

}  // namespace rowloom::catalog
