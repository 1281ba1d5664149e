#include "cli/open.h"

namespace rowloom::cli {

absl::StatusOr<Database> OpenDatabase(const std::string& folder) {
  return Database::Open(folder, {.create_if_missing = false});
}

void TableArguments::Declare(Command& verb) {
  verb.Argument("DB", Into(database), "The database's folder");
  verb.Argument("TABLE", Into(table), "The table's name");
}

absl::StatusOr<DynamicTable> TableArguments::Open() const {
  const absl::StatusOr<Database> opened = OpenDatabase(database);
  if (!opened.ok()) return opened.status();
  return opened->OpenTable(table);
}

void ViewArguments::Declare(Command& verb) {
  source.Declare(verb);
  verb.Option("--view", "NAME", Into(view), "Read a saved view, not the default one");
  verb.Option("--columns", "A,B", IntoNames(columns), "Read these columns; a row needs the first");
  verb.Exclude("--view", "--columns");
}

absl::StatusOr<ViewHandle> ViewArguments::Open() const {
  const absl::StatusOr<DynamicTable> table = source.Open();
  if (!table.ok()) return table.status();
  if (!view) return ViewHandle::Open(*table, {.columns = columns});
  const absl::StatusOr<ViewOptions> saved = FindView(*table, *view);
  if (!saved.ok()) return saved.status();
  return ViewHandle::Open(*table, *saved);
}

}  // namespace rowloom::cli
