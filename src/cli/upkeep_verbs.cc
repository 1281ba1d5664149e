// stats, maintain, drop-column and purge.

#include <string>

#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"
#include "cli/stats_json.h"
#include "rowloom/maintenance.h"

namespace rowloom::cli {
namespace {

struct StatsArguments {
  DatabaseArguments database;
  bool quick = false;
  bool prometheus = false;
};

absl::Status PrintStats(const StatsArguments& args, Context& context) {
  const absl::StatusOr<Database> database = args.database.Open(context);
  if (!database.ok()) return database.status();
  const absl::StatusOr<DatabaseStats> stats =
      ReadStats(*database, args.quick ? StatsDepth::kQuick : StatsDepth::kCounts);
  if (!stats.ok()) return stats.status();
  context.out() << (args.prometheus ? ToPrometheus(*stats) : ToJson(*stats).text() + "\n");
  return absl::OkStatus();
}

void AddStats(Command& program) {
  Command& verb = program.AddVerb("stats", "Print sizes, counts and consumers' lag");
  auto& args = verb.NewArguments<StatsArguments>();
  args.database.Declare(verb);
  verb.Flag("--quick", args.quick, "Leave out the counts, which take a scan of every table");
  verb.Flag("--prometheus", args.prometheus, "Print Prometheus's text format, not JSON");
  verb.Run([&args](Context& context) { return PrintStats(args, context); });
}

absl::Status MaintainNow(const DatabaseArguments& args, Context& context) {
  const absl::StatusOr<Database> database = args.Open(context);
  if (!database.ok()) return database.status();
  const absl::StatusOr<MaintenanceReport> report = Maintain(*database);
  if (!report.ok()) return report.status();
  context.PrintLine(JsonObject()
                        .Add("expired_cells", report->expired_cells)
                        .Add("trimmed_commits", report->trimmed_commits)
                        .text());
  return absl::OkStatus();
}

void AddMaintain(Command& program) {
  Command& verb = program.AddVerb("maintain", "Delete expired cells, and trim the change logs");
  auto& args = verb.NewArguments<DatabaseArguments>();
  args.Declare(verb);
  verb.Footer("A host does this by itself. Run it regularly on a database that has none.");
  verb.Run([&args](Context& context) { return MaintainNow(args, context); });
}

struct DropArguments {
  TableArguments table;
  std::string column;
};

absl::Status Drop(const DropArguments& args, Context& context) {
  const absl::StatusOr<DynamicTable> table = args.table.Open(context);
  if (!table.ok()) return table.status();
  if (absl::Status dropped = DropColumn(*table, args.column); !dropped.ok()) return dropped;
  context.PrintLine(JsonObject().Add("position", table->database().position().sequence).text());
  return absl::OkStatus();
}

void AddDropColumn(Command& program) {
  Command& verb = program.AddVerb("drop-column", "Delete a column's cells, and retire its name");
  auto& args = verb.NewArguments<DropArguments>();
  args.table.Declare(verb);
  verb.Argument("COLUMN", Into(args.column), "The column's name");
  verb.Run([&args](Context& context) { return Drop(args, context); });
}

struct PurgeArguments {
  TableArguments table;
  absl::Time before;
};

absl::Status Purge(const PurgeArguments& args, Context& context) {
  const absl::StatusOr<DynamicTable> table = args.table.Open(context);
  if (!table.ok()) return table.status();
  const absl::StatusOr<uint64_t> purged = PurgeTombstones(*table, args.before);
  if (!purged.ok()) return purged.status();
  context.PrintLine(JsonObject().Add("purged", *purged).text());
  return absl::OkStatus();
}

void AddPurge(Command& program) {
  Command& verb = program.AddVerb("purge", "Forget old deletes");
  auto& args = verb.NewArguments<PurgeArguments>();
  args.table.Declare(verb);
  verb.Option("--before", "TIME", Into(args.before),
              "Remove the tombstones from before then (RFC 3339; UTC if no zone)",
              Command::Need::kRequired);
  verb.Footer("Afterwards a backfill needs an --as-of that is no earlier.");
  verb.Run([&args](Context& context) { return Purge(args, context); });
}

}  // namespace

void AddUpkeepVerbs(Command& program) {
  AddStats(program);
  AddMaintain(program);
  AddDropColumn(program);
  AddPurge(program);
}

}  // namespace rowloom::cli
