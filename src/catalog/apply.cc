// Applying a catalog: once to a copy of the schemas in memory, and then to the database.

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/versioned_folder.h"
#include "catalog/declaration.h"
#include "catalog/layout.h"
#include "catalog/packages.h"
#include "catalog/tree.h"
#include "index/package.h"
#include "rowloom/catalog.h"
#include "rowloom/maintenance.h"
#include "store/access.h"
#include "store/write/writer.h"

namespace rowloom {
namespace catalog {
namespace {

using Action = AppliedChange::Action;
using store::ColumnSchema;

std::shared_ptr<const store::Schema> SchemaOf(const Database& database, std::string_view table) {
  return store::Access::StoreOf(database)->state()->FindTable(table);
}

// Null if the table never had it.
const ColumnSchema* ColumnOf(const store::Schema& schema, const std::string& name) {
  const auto found = std::ranges::find(schema.columns, name, &ColumnSchema::name);
  return found == schema.columns.end() ? nullptr : &*found;
}

// A database with the same tables and no rows.
absl::StatusOr<Database> EmptyTwin(const Database& database) {
  ASSIGN_OR_RETURN(Database twin, Database::InMemory({.background_maintenance = false}));
  for (const std::string& name : database.TableNames()) {
    store::Schema schema = *SchemaOf(database, name);
    schema.home = nullptr;
    schema.log_floor = 0;
    const auto copy = [&](const store::Schema* /*none*/) { return std::optional(schema); };
    RETURN_IF_ERROR(store::Access::StoreOf(twin)->writer().ChangeSchema(name, copy).status());
  }
  return twin;
}

// Refuses a folder that a build would refuse, or in which it would replace something else.
absl::Status CheckIndexFolder(const Database& database, const std::string& table,
                              const Path& folder) {
  RETURN_IF_ERROR(CheckOutside(database.folder(), folder));
  if (!Exists(folder)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(folder));
  if (!names.empty() && !VersionedFolder(folder).IsOurs()) {
    return FailedPrecondition(folder.string(), " holds other files, such as ", Quoted(names[0]));
  }
  const absl::StatusOr<index::Package> package = index::Package::Open(folder);
  if (!package.ok() || package->source.table == table) return absl::OkStatus();
  return FailedPrecondition(folder.string(), " holds a package of table ",
                            Quoted(package->source.table));
}

// Whether a live index could follow the feed from the folder's package, and be as declared.
bool IsBuilt(const DeclaredIndex& declared, const Feed& feed, const index::Schema& wanted) {
  const absl::StatusOr<index::Package> package = index::Package::Open(declared.folder);
  return package.ok() && package->source == feed.source() &&
         package->shard == declared.options.shard && package->schema.analyzer == wanted.analyzer &&
         index::NamesOf(package->schema.text) == index::NamesOf(wanted.text) &&
         index::NamesOf(package->schema.fields) == index::NamesOf(wanted.fields) &&
         package->schema.Rebind(feed.type(), feed.fields()).ok() &&
         feed.Check(package->position).ok();
}

// One pass over one table's declaration.
class TableApplier {
 public:
  enum class Pass { kTrial, kReal };

  TableApplier(const Database& database, const DeclaredTable& declared, Pass pass,
               ApplyReport& report)
      : database_(database), declared_(declared), pass_(pass), report_(report) {}

  absl::Status Run() {
    ASSIGN_OR_RETURN(const DynamicTable table, Declare());
    // Before the drops, which a view's earlier columns would refuse.
    for (const DeclaredView& view : declared_.views) {
      RETURN_IF_ERROR(Annotate(Save(table, view), view.place, ": view ", Quoted(view.name)));
    }
    for (const std::string& column : declared_.dropped_columns) {
      RETURN_IF_ERROR(Annotate(Drop(table, column), declared_.drop_place));
    }
    for (const DeclaredIndex& index : declared_.indexes) {
      RETURN_IF_ERROR(Annotate(Build(index), index.place, ": index ", Quoted(index.name)));
    }
    return absl::OkStatus();
  }

 private:
  void Report(Action action, const std::string& name = "") {
    report_.changes.push_back({action, declared_.name, name});
  }

  absl::StatusOr<DynamicTable> Declare() {
    const auto before = SchemaOf(database_, declared_.name);
    if (before == nullptr && !declared_.type) {
      return NotFound(declared_.place, ": there is no table ", Quoted(declared_.name),
                      " yet, so it needs a proto and a message");
    }
    const RecordType& type = declared_.type ? *declared_.type : before->type;
    RETURN_IF_ERROR(CheckColumns(before.get(), type));
    absl::StatusOr<DynamicTable> table =
        database_.OpenTable(declared_.name, type, declared_.options);
    RETURN_IF_ERROR(Annotate(table.status(), declared_.place));
    ReportGrowth(before.get(), *SchemaOf(database_, declared_.name));
    return table;
  }

  absl::Status CheckColumns(const store::Schema* before, const RecordType& type) const {
    for (size_t i = 0; i < declared_.column_places.size(); ++i) {
      const ColumnOptions& column = declared_.options.columns[i];
      const std::string place =
          Concat(declared_.column_places[i], ": column ", Quoted(column.name));
      const ColumnSchema* old = before == nullptr ? nullptr : ColumnOf(*before, column.name);
      if (old != nullptr && !old->live()) {
        return FailedPrecondition(place, " was dropped, and its name is retired; choose another");
      }
      for (const std::string& field : column.fields) {
        RETURN_IF_ERROR(Annotate(type.FindField(field).status(), place));
      }
    }
    return absl::OkStatus();
  }

  void ReportGrowth(const store::Schema* before, const store::Schema& after) {
    if (before == nullptr || before->type.inferred() != after.type.inferred()) {
      Report(before == nullptr ? Action::kCreateTable : Action::kAdoptTable);
      return;
    }
    if (before->type.DescriptorSet() != after.type.DescriptorSet()) Report(Action::kExtendType);
    if (before->retention != after.retention) Report(Action::kSetRetention);
    for (const ColumnSchema& column : after.columns) {
      const ColumnSchema* old = ColumnOf(*before, column.name);
      if (old == nullptr || *old != column) {
        Report(old == nullptr ? Action::kAddColumn : Action::kChangeColumn, column.name);
      }
    }
  }

  absl::Status Save(const DynamicTable& table, const DeclaredView& view) {
    const absl::StatusOr<ViewOptions> old = FindView(table, view.name);
    if (old.ok() && old->columns == view.options.columns && old->filter == view.options.filter) {
      return ViewHandle::Open(table, view.options).status();
    }
    Report(Action::kSaveView, view.name);
    return SaveView(table, view.name, view.options);
  }

  absl::Status Drop(const DynamicTable& table, const std::string& name) {
    const auto schema = SchemaOf(database_, declared_.name);
    const ColumnSchema* column = ColumnOf(*schema, name);
    // No error, since the same file must also set up a new database.
    if (column == nullptr) {
      report_.notes.push_back(Concat(declared_.drop_place, ": table ", Quoted(declared_.name),
                                     " has no column ", Quoted(name), " to drop"));
    }
    if (column == nullptr || column->life == ColumnSchema::Life::kDropped) return absl::OkStatus();
    Report(Action::kDropColumn, name);
    return DropColumn(table, name);
  }

  absl::Status Build(const DeclaredIndex& declared) {
    ASSIGN_OR_RETURN(const DynamicTable table, database_.OpenTable(declared_.name));
    ViewOptions options;
    if (!declared.view.empty()) {
      ASSIGN_OR_RETURN(options, FindView(table, declared.view));
    }
    ASSIGN_OR_RETURN(const ViewHandle view, ViewHandle::Open(table, options));
    const std::shared_ptr<const Feed> feed = view.feed();
    ASSIGN_OR_RETURN(const index::Schema schema,
                     index::Schema::Make(feed->type(), feed->fields(), declared.options.text,
                                         declared.options.analyzer));
    if (pass_ == Pass::kTrial) return absl::OkStatus();
    // Listed first, so that no crash leaves a package that an erasure does not know of.
    RETURN_IF_ERROR(AddPackage(database_, declared_.name, declared.folder));
    if (IsBuilt(declared, *feed, schema)) return absl::OkStatus();
    Report(Action::kBuildIndex, declared.name);
    return BuildIndex(*feed, declared.folder, declared.options).status();
  }

  const Database& database_;
  const DeclaredTable& declared_;
  const Pass pass_;
  ApplyReport& report_;
};

absl::Status TryOut(const Database& database, std::span<const DeclaredTable> tables) {
  ASSIGN_OR_RETURN(const Database twin, EmptyTwin(database));
  ApplyReport unused;
  for (const DeclaredTable& table : tables) {
    RETURN_IF_ERROR(TableApplier(twin, table, TableApplier::Pass::kTrial, unused).Run());
    for (const DeclaredIndex& index : table.indexes) {
      RETURN_IF_ERROR(Annotate(CheckIndexFolder(database, table.name, index.folder), index.place));
    }
  }
  return ListPackages(database).status();
}

}  // namespace
}  // namespace catalog

absl::StatusOr<ApplyReport> Apply(const Database& database, const std::filesystem::path& catalog) {
  ASSIGN_OR_RETURN(Input input, FileInput(catalog));
  return Apply(database, std::move(input), catalog.parent_path());
}

absl::StatusOr<ApplyReport> Apply(const Database& database, Input catalog,
                                  const std::filesystem::path& folder) {
  using catalog::DeclaredTable;
  using catalog::TableApplier;
  ASSIGN_OR_RETURN(const std::vector<DeclaredTable> tables,
                   catalog::ReadCatalog(std::move(catalog), folder));
  ASSIGN_OR_RETURN(const File turn, catalog::TakeTurn(database));
  RETURN_IF_ERROR(catalog::TryOut(database, tables));
  // Adoptions go first, since the trial had no values that could refuse them.
  std::multimap<bool, const DeclaredTable*, std::greater<>> by_adoption;
  for (const DeclaredTable& table : tables) {
    const auto schema = catalog::SchemaOf(database, table.name);
    by_adoption.emplace(table.type && schema != nullptr && schema->type.inferred(), &table);
  }
  ApplyReport report;
  for (const auto& [adopts, table] : by_adoption) {
    RETURN_IF_ERROR(TableApplier(database, *table, TableApplier::Pass::kReal, report).Run());
  }
  return report;
}

}  // namespace rowloom
