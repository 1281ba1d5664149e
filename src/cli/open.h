// Opening what a verb's arguments name. Nothing here creates a database or a table.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "rowloom/database.h"
#include "rowloom/view.h"

namespace rowloom::cli {

absl::StatusOr<Database> OpenDatabase(const std::string& folder);

struct TableArguments {
  // Adds the positional arguments DB and TABLE.
  void Declare(Command& verb);
  absl::StatusOr<DynamicTable> Open() const;

  std::string database;
  std::string table;
};

// The view's database is view.table().database().
struct ViewArguments {
  // Adds DB, TABLE, --view and --columns.
  void Declare(Command& verb);
  absl::StatusOr<ViewHandle> Open() const;

  TableArguments source;
  std::optional<std::string> view;
  std::vector<std::string> columns;
};

}  // namespace rowloom::cli
