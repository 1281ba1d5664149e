// apply, checkpoint, backup, restore, verify, erase and readmit.

#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"
#include "rowloom/catalog.h"
#include "rowloom/maintenance.h"

namespace rowloom::cli {
namespace {

// The arguments of a verb that takes a database and one path.
struct PathArguments {
  DatabaseArguments database;
  std::string path;
};

std::string_view NameOf(AppliedChange::Action action) {
  using enum AppliedChange::Action;
  switch (action) {
    case kCreateTable: return "create_table";
    case kAdoptTable: return "adopt_table";
    case kExtendType: return "extend_type";
    case kSetRetention: return "set_retention";
    case kAddColumn: return "add_column";
    case kChangeColumn: return "change_column";
    case kDropColumn: return "drop_column";
    case kSaveView: return "save_view";
    case kBuildIndex: return "build_index";
  }
  return "";
}

JsonObject ChangeJson(const AppliedChange& change) {
  JsonObject json;
  json.Add("action", NameOf(change.action)).Add("table", change.table);
  return change.name.empty() ? json : json.Add("name", change.name);
}

absl::Status ApplyCatalog(const PathArguments& args, Context& context) {
  absl::StatusOr<Input> catalog = context.terminal().OpenInput(args.path);
  if (!catalog.ok()) return catalog.status();
  return WithCreatedDatabase(args.database, context, [&](const Database& database) {
    const absl::StatusOr<ApplyReport> report =
        Apply(database, *std::move(catalog), context.Resolve(args.path).parent_path());
    if (!report.ok()) return report.status();
    for (const std::string& note : report->notes) context.Tell("note: " + note);
    context.PrintLine(JsonObject().AddEach("changes", report->changes, ChangeJson).text());
    return absl::OkStatus();
  });
}

void AddApply(Command& program) {
  Command& verb = program.AddVerb("apply", "Declare or evolve tables, views and indexes");
  auto& args = verb.NewArguments<PathArguments>();
  args.database.Declare(verb);
  verb.Argument("CATALOG", IntoName(args.path), "A text-format file; - is standard input");
  verb.Footer(R"(Creates the database if needed. Paths in the file are relative to it. For example:

  table {
    name: "videos"  proto: "video.proto"  message: "Video"
    column { name: "fs" field: ["title", "uname"] }
    column { name: "stats" field: "plays" expire_after: "30d" }
    view { name: "popular" column: ["fs", "stats"] filter: "plays > 1000" }
    index { folder: "videos.idx" view: "popular" text: "title" }
  })");
  verb.Run([&args](Context& context) { return ApplyCatalog(args, context); });
}

absl::Status PrintCopy(const absl::StatusOr<CopyReport>& report, Context& context) {
  if (!report.ok()) return report.status();
  context.PrintLine(JsonObject()
                        .Add("position", report->position.sequence)
                        .Add("files", report->files)
                        .Add("bytes", report->bytes)
                        .text());
  return absl::OkStatus();
}

void AddCopy(Command& program, const std::string& name, const std::string& summary,
             decltype(&Backup) copy) {
  Command& verb = program.AddVerb(name, summary);
  auto& args = verb.NewArguments<PathArguments>();
  args.database.Declare(verb);
  verb.Argument("FOLDER", IntoName(args.path), "A new or empty folder");
  verb.Run([&args, copy](Context& context) {
    const absl::StatusOr<Database> database = args.database.Open(context);
    if (!database.ok()) return database.status();
    return PrintCopy(copy(*database, context.Resolve(args.path)), context);
  });
}

void AddRestore(Command& program) {
  struct Arguments {
    std::string backup;
    std::string folder;
  };
  Command& verb = program.AddVerb("restore", "Make a new database from a backup");
  auto& args = verb.NewArguments<Arguments>();
  verb.Argument("BACKUP", IntoName(args.backup), "The backup's folder");
  verb.Argument("DB", IntoName(args.folder), "A new or empty folder");
  verb.Run([&args](Context& context) {
    return PrintCopy(Restore(context.Resolve(args.backup), context.Resolve(args.folder)), context);
  });
}

absl::StatusOr<VerifyReport> VerifyFolder(const DatabaseArguments& args, const Context& context) {
  if (!context.hosted()) return Verify(args.folder, args.options);
  const absl::StatusOr<Database> database = args.Open(context);
  return database.ok() ? Verify(*database) : database.status();
}

void AddVerify(Command& program) {
  Command& verb = program.AddVerb("verify", "Check a database, a backup or a package for damage");
  auto& args = verb.NewArguments<DatabaseArguments>();
  verb.Argument("PATH", IntoName(args.folder), "Its folder");
  args.DeclareOptions(verb);
  verb.Run([&args](Context& context) {
    const absl::StatusOr<VerifyReport> report = VerifyFolder(args, context);
    if (!report.ok()) return ExplainHeld(report.status());
    using enum VerifyReport::Kind;
    const char* other = report->kind == kBackup ? "backup" : "package";
    context.PrintLine(JsonObject()
                          .Add("verified", report->kind == kDatabase ? "database" : other)
                          .Add("position", report->position.sequence)
                          .text());
    return absl::OkStatus();
  });
}

struct ErasureArguments {
  void Declare(Command& verb) {
    table.Declare(verb);
    verb.Argument("ID", Into(ids), "The rows' ids");
  }

  TableArguments table;
  std::vector<RowId> ids;
};

absl::Status EraseIds(const ErasureArguments& args, Context& context) {
  const absl::StatusOr<DynamicTable> table = args.table.Open(context);
  if (!table.ok()) return table.status();
  const absl::StatusOr<EraseReport> report = Erase(*table, args.ids);
  if (!report.ok()) return report.status();
  const std::vector<std::string> rebuilt(report->rebuilt.begin(), report->rebuilt.end());
  context.PrintLine(JsonObject()
                        .Add("position", report->position.sequence)
                        .Add("rebuilt", rebuilt)
                        .Add("unreached", report->unreached)
                        .text());
  return absl::OkStatus();
}

void AddErase(Command& program) {
  Command& verb =
      program.AddVerb("erase", "Remove rows' bytes from the disk, and refuse their ids");
  auto& args = verb.NewArguments<ErasureArguments>();
  args.Declare(verb);
  verb.Footer("Also rebuilds the packages that a catalog declared. It cannot reach backups.");
  verb.Run([&args](Context& context) { return EraseIds(args, context); });
}

void AddReadmit(Command& program) {
  Command& verb = program.AddVerb("readmit", "Let erased ids be written again");
  auto& args = verb.NewArguments<ErasureArguments>();
  args.Declare(verb);
  verb.Run([&args](Context& context) {
    const absl::StatusOr<DynamicTable> table = args.table.Open(context);
    return table.ok() ? ReadmitRows(*table, args.ids) : table.status();
  });
}

}  // namespace

void AddCatalogVerbs(Command& program) {
  AddApply(program);
  AddCopy(program, "checkpoint", "Make a second database out of hard links", Checkpoint);
  AddCopy(program, "backup", "Make an independent, verified copy of a database", Backup);
  AddRestore(program);
  AddVerify(program);
  AddErase(program);
  AddReadmit(program);
}

}  // namespace rowloom::cli
