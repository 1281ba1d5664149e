// Opening what a verb's arguments name.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "rowloom/database.h"
#include "rowloom/view.h"

namespace rowloom::cli {

// If the error is that another process holds a database, adds how that one can let the command in.
absl::Status ExplainHeld(const absl::Status& status);

struct DatabaseArguments {
  // Adds the positional argument DB, and does DeclareOptions.
  void Declare(Command& verb);
  // Adds --memory, and sends the verb to the host of `folder` if that has one.
  void DeclareOptions(Command& verb);
  // The host's database, or else the one that this opens.
  absl::StatusOr<Database> Open(const Context& context) const;

  std::string folder;
  // A verb is brief, and does what it was asked and no more.
  DatabaseOptions options{.create_if_missing = false, .background_maintenance = false};
};

struct TableArguments {
  // Adds DB and TABLE.
  void Declare(Command& verb);
  absl::StatusOr<DynamicTable> Open(const Context& context) const;

  DatabaseArguments database;
  std::string table;
};

// The view's database is view.table().database().
struct ViewArguments {
  // Adds DB, TABLE, --view and --columns.
  void Declare(Command& verb);
  absl::StatusOr<ViewHandle> Open(const Context& context) const;

  TableArguments source;
  std::optional<std::string> view;
  std::vector<std::string> columns;
};

// Opens a database, creating it if needed, and calls `work`. If that fails and leaves a new
// database without a table, the folder is put back as it was.
absl::Status WithCreatedDatabase(DatabaseArguments arguments, const Context& context,
                                 absl::FunctionRef<absl::Status(const Database&)> work);

}  // namespace rowloom::cli
