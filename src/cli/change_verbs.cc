// changes and consumers.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"
#include "cli/stats_json.h"
#include "rowloom/commands.h"

namespace rowloom::cli {
namespace {

struct ChangesArguments {
  TableArguments table;
  std::optional<uint64_t> from;
  ChangeOptions options;
  bool follow = false;
};

absl::Status PrintChanges(ChangeReader& reader, const ChangesArguments& args, Context& context) {
  // How soon a follower notices that nobody reads its output any more.
  const absl::Duration wait = args.follow ? absl::Milliseconds(100) : absl::ZeroDuration();
  std::optional<Position> saved;
  while (true) {
    const absl::StatusOr<ChangeBatch> batch = reader.Next(wait);
    if (!batch.ok()) return batch.status();
    for (const Change& change : batch->changes) {
      context.PrintLine(JsonObject()
                            .Add("position", change.position.sequence)
                            .Add("id", change.id)
                            .Add("cf_changed", change.columns)
                            .text());
    }
    absl::Status status = context.Flush();
    if (status.ok() && !args.options.consumer.empty() && saved != batch->position) {
      status = reader.Save(saved.emplace(batch->position));
    }
    if (status.ok() && batch->changes.empty()) {
      if (!args.follow) return status;
      status = context.terminal().WriteOutput("");
    }
    if (!status.ok()) return status;
  }
}

absl::Status Changes(ChangesArguments args, Context& context) {
  args.table.database.options.background_maintenance = args.follow;
  const absl::StatusOr<DynamicTable> table = args.table.Open(context);
  if (!table.ok()) return table.status();
  if (args.from) {
    const absl::StatusOr<Position> from = table->database().PositionAt(*args.from);
    if (!from.ok()) return from.status();
    args.options.after = *from;
  }
  absl::StatusOr<ChangeReader> reader = table->OpenChanges(args.options);
  if (!reader.ok()) return reader.status();
  if (!args.follow || context.hosted()) return PrintChanges(*reader, args, context);
  // This process holds the database, so nothing would ever change unless it let others in.
  const absl::StatusOr<CommandSocket> socket = ServeCommands(table->database());
  return socket.ok() ? PrintChanges(*reader, args, context) : socket.status();
}

void AddChanges(Command& program) {
  Command& verb = program.AddVerb("changes", "Print the change log, a line per changed row");
  auto& args = verb.NewArguments<ChangesArguments>();
  args.table.Declare(verb);
  verb.Option("--from", "POSITION", Into(args.from), "Print only what came after this position");
  verb.Option("--consumer", "NAME", IntoName(args.options.consumer),
              "Start at this consumer's position, and save it as the output is written");
  verb.Flag("--follow", args.follow, "Wait for further changes, until interrupted");
  verb.Option("--columns", "A,B", IntoNames(args.options.columns), "Only changes to these");
  verb.Flag("--coalesce", args.options.coalesce, "Print a row once for each batch of changes");
  verb.Run([&args](Context& context) { return Changes(args, context); });
}

struct ConsumersArguments {
  TableArguments table;
  std::optional<std::string> drop;
};

absl::Status Consumers(const ConsumersArguments& args, Context& context) {
  const absl::StatusOr<DynamicTable> table = args.table.Open(context);
  if (!table.ok()) return table.status();
  if (args.drop) return table->DropConsumer(*args.drop);
  const absl::StatusOr<std::vector<ConsumerInfo>> consumers = table->Consumers();
  if (!consumers.ok()) return consumers.status();
  for (const ConsumerInfo& consumer : *consumers) context.PrintLine(ToJson(consumer).text());
  return absl::OkStatus();
}

void AddConsumers(Command& program) {
  Command& verb = program.AddVerb("consumers", "List a table's consumers with their lag");
  auto& args = verb.NewArguments<ConsumersArguments>();
  args.table.Declare(verb);
  verb.Option("--drop", "NAME", Into(args.drop), "Forget this one, and keep no changes for it");
  verb.Run([&args](Context& context) { return Consumers(args, context); });
}

}  // namespace

void AddChangeVerbs(Command& program) {
  AddChanges(program);
  AddConsumers(program);
}

}  // namespace rowloom::cli
