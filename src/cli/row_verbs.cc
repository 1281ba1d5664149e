// get, export, delete and changes.

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"

namespace rowloom::cli {
namespace {

struct GetArguments {
  ViewArguments view;
  std::vector<RowId> ids;
};

absl::Status NoSuchRows(const std::string& table, std::vector<RowId> ids) {
  constexpr size_t kMostNamed = 20;
  const size_t count = ids.size();
  if (count > kMostNamed) ids.resize(kMostNamed);
  return absl::NotFoundError(absl::StrCat(
      "table '", table, "' has no row with ", count == 1 ? "id " : "ids ", absl::StrJoin(ids, ", "),
      count > kMostNamed ? absl::StrCat(" and ", count - kMostNamed, " more") : ""));
}

absl::Status Get(const GetArguments& args) {
  const absl::StatusOr<ViewHandle> view = args.view.Open();
  if (!view.ok()) return view.status();
  std::vector<RowId> missing;
  for (const RowId id : args.ids) {
    const absl::StatusOr<std::string> row = view->GetJson(id);
    if (row.ok()) {
      PrintLine(*row);
    } else if (absl::IsNotFound(row.status())) {
      missing.push_back(id);
    } else {
      return row.status();
    }
  }
  return missing.empty() ? absl::OkStatus() : NoSuchRows(view->table().name(), missing);
}

void AddGet(Command& program) {
  Command& verb = program.AddVerb("get", "Print rows by id, as JSON Lines");
  auto& args = verb.NewArguments<GetArguments>();
  args.view.Declare(verb);
  verb.Argument("ID", Into(args.ids), "The rows' ids");
  verb.Footer("If some rows are missing, prints the others and then fails.");
  verb.Run([&args] { return Get(args); });
}

absl::Status Export(const ViewArguments& args) {
  const absl::StatusOr<ViewHandle> view = args.Open();
  if (!view.ok()) return view.status();
  return view->Export(std::cout).status();
}

void AddExport(Command& program) {
  Command& verb = program.AddVerb("export", "Print every row in key order, as JSON Lines");
  auto& args = verb.NewArguments<ViewArguments>();
  args.Declare(verb);
  verb.Run([&args] { return Export(args); });
}

struct DeleteArguments {
  TableArguments table;
  std::vector<RowId> ids;
};

absl::Status Delete(const DeleteArguments& args) {
  const absl::StatusOr<DynamicTable> table = args.table.Open();
  if (!table.ok()) return table.status();
  const absl::StatusOr<Position> position = table->Delete(args.ids);
  if (!position.ok()) return position.status();
  PrintLine(JsonObject().Add("position", position->sequence).text());
  return absl::OkStatus();
}

void AddDelete(Command& program) {
  Command& verb = program.AddVerb("delete", "Delete rows by id, in one commit");
  auto& args = verb.NewArguments<DeleteArguments>();
  args.table.Declare(verb);
  verb.Argument("ID", Into(args.ids), "The rows' ids");
  verb.Footer("Deleting an absent row is no error, and keeps a backfill from adding it.");
  verb.Run([&args] { return Delete(args); });
}

struct ChangesArguments {
  TableArguments table;
  uint64_t from = 0;
};

absl::Status Changes(const ChangesArguments& args) {
  const absl::StatusOr<DynamicTable> table = args.table.Open();
  if (!table.ok()) return table.status();
  const absl::StatusOr<Position> from = table->database().PositionAt(args.from);
  if (!from.ok()) return from.status();
  ChangeReader reader = table->Changes(*from);
  while (true) {
    const absl::StatusOr<ChangeBatch> batch = reader.Next();
    if (!batch.ok() || batch->changes.empty()) return batch.status();
    for (const Change& change : batch->changes) {
      PrintLine(JsonObject()
                    .Add("position", change.position.sequence)
                    .Add("id", change.id)
                    .Add("cf_changed", change.columns)
                    .text());
    }
    if (absl::Status flushed = FlushOutput(); !flushed.ok()) return flushed;
  }
}

void AddChanges(Command& program) {
  Command& verb = program.AddVerb("changes", "Print the change log, a line per changed row");
  auto& args = verb.NewArguments<ChangesArguments>();
  args.table.Declare(verb);
  verb.Option("--from", "POSITION", Into(args.from), "Print only what came after this position");
  verb.Run([&args] { return Changes(args); });
}

}  // namespace

void AddRowVerbs(Command& program) {
  AddGet(program);
  AddExport(program);
  AddDelete(program);
  AddChanges(program);
}

}  // namespace rowloom::cli
