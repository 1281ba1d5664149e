#include "cli/open.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"

namespace rowloom::cli {
namespace {

namespace fs = std::filesystem;

// Notes what is absent before a database is opened, so that a failed first verb can undo it.
class FolderBefore {
 public:
  explicit FolderBefore(const fs::path& folder) : folder_(folder) {
    std::error_code error;
    for (fs::path path = folder; !path.empty() && !fs::exists(path, error) && !error;
         path = path.parent_path()) {
      missing_.push_back(path);
    }
    held_nothing_ = !missing_.empty() || fs::is_empty(folder, error);
  }

  // Call while holding the database, so that no other process has written to it.
  void Restore(const Database& database) const {
    if (!held_nothing_ || !database.TableNames().empty()) return;
    std::error_code ignored;  // The verb's own error is the one to report.
    for (const auto& entry : fs::directory_iterator(folder_, ignored))
      fs::remove_all(entry, ignored);
    for (const fs::path& path : missing_) fs::remove(path, ignored);
  }

 private:
  fs::path folder_;
  std::vector<fs::path> missing_;  // The innermost first.
  bool held_nothing_ = false;
};

}  // namespace

absl::Status ExplainHeld(const absl::Status& status) {
  if (!absl::IsUnavailable(status) || !absl::StrContains(status.message(), " is held by "))
    return status;
  return absl::UnavailableError(absl::StrCat(
      status.message(), ", unless that one calls rowloom::ServeCommands to let the command in"));
}

void DatabaseArguments::Declare(Command& verb) {
  verb.Argument("DB", Into(folder), "The database's folder");
  DeclareOptions(verb);
}

void DatabaseArguments::DeclareOptions(Command& verb) {
  verb.Option("--memory", "SIZE", IntoBytes(options.memory_bytes),
              "The database's memory budget (default: 512M); a host keeps its own");
  verb.RunInHostOf(folder);
}

absl::StatusOr<Database> DatabaseArguments::Open(const Context& context) const {
  if (!context.hosted()) {
    absl::StatusOr<Database> database = Database::Open(folder, options);
    return database.ok() ? database : ExplainHeld(database.status());
  }
  // A copy of the folder that was made with hard links shares its socket.
  std::error_code error;
  if (fs::equivalent(context.Resolve(folder), context.hosted()->folder(), error))
    return *context.hosted();
  return absl::FailedPreconditionError("the socket in " + folder + " belongs to the database in " +
                                       context.hosted()->folder().string() + "; remove it");
}

absl::Status WithCreatedDatabase(DatabaseArguments arguments, const Context& context,
                                 absl::FunctionRef<absl::Status(const Database&)> work) {
  const FolderBefore before(context.Resolve(arguments.folder));
  arguments.options.create_if_missing = true;
  const absl::StatusOr<Database> database = arguments.Open(context);
  if (!database.ok()) return database.status();
  absl::Status status = work(*database);
  if (!status.ok()) before.Restore(*database);
  return status;
}

void TableArguments::Declare(Command& verb) {
  database.Declare(verb);
  verb.Argument("TABLE", Into(table), "The table's name");
}

absl::StatusOr<DynamicTable> TableArguments::Open(const Context& context) const {
  const absl::StatusOr<Database> opened = database.Open(context);
  if (!opened.ok()) return opened.status();
  return opened->OpenTable(table);
}

void ViewArguments::Declare(Command& verb) {
  source.Declare(verb);
  verb.Option("--view", "NAME", Into(view), "Read a saved view, not the default one");
  verb.Option("--columns", "A,B", IntoNames(columns), "Read these columns; a row needs the first");
  verb.Exclude("--view", "--columns");
}

absl::StatusOr<ViewHandle> ViewArguments::Open(const Context& context) const {
  const absl::StatusOr<DynamicTable> table = source.Open(context);
  if (!table.ok()) return table.status();
  if (!view) return ViewHandle::Open(*table, {.columns = columns});
  const absl::StatusOr<ViewOptions> saved = FindView(*table, *view);
  if (!saved.ok()) return saved.status();
  return ViewHandle::Open(*table, *saved);
}

}  // namespace rowloom::cli
