#include "base/versioned_folder.h"
#include "catalog/layout.h"
#include "catalog/packages.h"
#include "catalog/tree.h"
#include "index/package.h"
#include "rowloom/catalog.h"
#include "rowloom/crowds.h"
#include "rowloom/maintenance.h"

namespace rowloom {
namespace catalog {
namespace {

// Builds the folder's package again as it is, whoever built it last, and keeps no other version.
absl::Status Rebuild(const DynamicTable& table, const Path& folder) {
  const absl::StatusOr<index::Package> package = index::Package::Open(folder);
  if (package.ok()) {
    const IndexInfo info = package->Info();
    ASSIGN_OR_RETURN(const ViewHandle view,
                     ViewHandle::Open(table, {info.source.columns, info.source.filter}));
    if (view.feed()->source().table_identity != info.source.table_identity) {
      return FailedPrecondition("it is of another table");
    }
    RETURN_IF_ERROR(BuildIndex(*view.feed(), folder,
                               {.text = info.text, .analyzer = info.analyzer, .shard = info.shard})
                        .status());
  } else if (!absl::IsNotFound(VersionedFolder(folder).ReadState().status())) {
    return package.status();
  }
  return VersionedFolder(folder).KeepOnlyCurrent();
}

absl::Status RebuildPackages(const DynamicTable& table, EraseReport& report) {
  ASSIGN_OR_RETURN(const Path home, Canonical(table.database().folder()));
  ASSIGN_OR_RETURN(const std::vector<ListedPackage> packages, ListPackages(table.database()));
  absl::Status status;
  for (const ListedPackage& package : packages) {
    if (package.table != table.name()) continue;
    const std::string name = Concat("the package in ", package.folder.string());
    if (package.database != home) {
      report.unreached.push_back(
          Concat(name, ", which was declared for the database in ", package.database.string()));
    } else if (!Exists(package.folder)) {
      report.unreached.push_back(Concat(name, ", if it was moved; it is no longer there"));
    } else if (const absl::Status rebuilt = Rebuild(table, package.folder); rebuilt.ok()) {
      report.rebuilt.push_back(package.folder);
    } else {
      status.Update(Annotate(rebuilt, "the rows are erased, but not from ", name,
                             "; apply the catalog or remove the package, and erase again"));
    }
  }
  return status;
}

absl::Status RepublishLiveCrowds(const DynamicTable& table) {
  if (!Exists(CrowdsOf(table.database()).path())) return absl::OkStatus();
  ASSIGN_OR_RETURN(const ViewHandle view, ViewHandle::Open(table));
  ASSIGN_OR_RETURN(const Crowds crowds, Crowds::Open(view, {.background = false}));
  return crowds.CatchUp();
}

}  // namespace
}  // namespace catalog

absl::StatusOr<EraseReport> Erase(const TableHandle& table, std::span<const RowId> ids,
                                  absl::Duration timeout) {
  const Database database = table.database();
  // Also keeps a copy that is under way from holding the old files in the scratch folder.
  ASSIGN_OR_RETURN(const File turn, catalog::TakeTurn(database));
  absl::Status status = EraseRows(table, ids, timeout);
  if (!absl::IsDeadlineExceeded(status)) RETURN_IF_ERROR(status);
  status = Annotate(status, "the rows are deleted, but not yet off the disk; erase again later");

  EraseReport report{.position = database.position(),
                     .unreached = {"backups, checkpoints, exports and other copies made earlier",
                                   "packages that no catalog declared, and copies of any package",
                                   "saved crowds, which keep the ids and the text of their rules"}};
  ASSIGN_OR_RETURN(const DynamicTable latest, database.OpenTable(table.name()));
  status.Update(catalog::RebuildPackages(latest, report));
  status.Update(Annotate(catalog::RepublishLiveCrowds(latest),
                         "the rows are erased, but a live crowd is behind"));
  RETURN_IF_ERROR(status);
  return report;
}

}  // namespace rowloom
