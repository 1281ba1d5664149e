// get, export, put and delete.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"
#include "rowloom/put.h"

namespace rowloom::cli {
namespace {

struct GetArguments {
  ViewArguments view;
  std::vector<RowId> ids;
  bool versions = false;
};

absl::Status NoSuchRows(const std::string& table, std::vector<RowId> ids) {
  constexpr size_t kMostNamed = 20;
  const size_t count = ids.size();
  if (count > kMostNamed) ids.resize(kMostNamed);
  return absl::NotFoundError(absl::StrCat(
      "table '", table, "' has no row with ", count == 1 ? "id " : "ids ", absl::StrJoin(ids, ", "),
      count > kMostNamed ? absl::StrCat(" and ", count - kMostNamed, " more") : ""));
}

// The row, and the versions of the cells that it was read from.
absl::StatusOr<std::string> GetWithVersions(const ViewHandle& view, RowId id) {
  const Database database = view.table().database();
  const absl::StatusOr<DynamicTable> table = database.OpenTable(view.table().name());
  if (!table.ok()) return table.status();
  const ReadOptions read{.snapshot = database.snapshot()};
  const absl::StatusOr<std::string> row = view.GetJson(id, read);
  if (!row.ok()) return row.status();
  std::vector<JsonObject> cells;
  for (const std::string& name : view.feed()->source().columns) {
    const absl::StatusOr<Column<Record>> column = table->column(name);
    if (!column.ok()) return column.status();
    const absl::StatusOr<Cell<Record>> cell = column->Get(id, read);
    if (absl::IsNotFound(cell.status())) continue;
    if (!cell.ok()) return cell.status();
    cells.emplace_back().Add("column", name).Add("version", cell->version);
    if (cell->source_version) cells.back().Add("source_version", *cell->source_version);
  }
  return JsonObject().AddJson("row", *row).Add("cells", cells).text();
}

absl::Status Get(const GetArguments& args, Context& context) {
  const absl::StatusOr<ViewHandle> view = args.view.Open(context);
  if (!view.ok()) return view.status();
  std::vector<RowId> missing;
  for (const RowId id : args.ids) {
    const absl::StatusOr<std::string> row =
        args.versions ? GetWithVersions(*view, id) : view->GetJson(id);
    if (row.ok()) {
      context.PrintLine(*row);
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
  verb.Flag("--versions", args.versions, "Print each row together with its cells' versions");
  verb.Footer("If some rows are missing, prints the others and then fails.");
  verb.Run([&args](Context& context) { return Get(args, context); });
}

struct ExportArguments {
  ViewArguments view;
  ExportFormat format = ExportFormat::kJsonLines;
};

absl::Status Export(const ExportArguments& args, Context& context) {
  const absl::StatusOr<ViewHandle> view = args.view.Open(context);
  if (!view.ok()) return view.status();
  return view->Export(context.out(), args.format).status();
}

void AddExport(Command& program) {
  Command& verb = program.AddVerb("export", "Print every row in key order");
  auto& args = verb.NewArguments<ExportArguments>();
  args.view.Declare(verb);
  verb.Option("--format", "FORMAT",
              OneOf(args.format, {{"jsonl", ExportFormat::kJsonLines},
                                  {"csv", ExportFormat::kCsv},
                                  {"tsv", ExportFormat::kTsv}}),
              "jsonl (default), csv or tsv");
  verb.Run([&args](Context& context) { return Export(args, context); });
}

// The options that put and delete share.
template <typename Options>
void DeclareConditions(Command& verb, Options& options) {
  verb.Option("--if-version", "N", Into(options.if_version),
              "Only if the cell has this version, as get --versions shows it");
  verb.Option("--source-version", "N", Into(options.source_version),
              "Only if this is greater than any that the cell has seen");
  verb.Flag("--silent", options.silent, "Log no changes, so followers keep the old values");
}

struct PutArguments {
  TableArguments table;
  std::vector<std::string> rows;
  PutOptions options;
};

absl::Status Put(PutArguments args, Context& context) {
  const absl::StatusOr<DynamicTable> table = args.table.Open(context);
  if (!table.ok()) return table.status();
  if (args.rows.empty()) args.rows = {"-"};
  std::vector<Input> inputs;
  for (const std::string& row : args.rows) {
    absl::StatusOr<Input> input = row == "-"
                                      ? context.terminal().OpenInput(row)
                                      : TextInput(absl::StrCat("row ", inputs.size() + 1), row);
    if (!input.ok()) return input.status();
    inputs.push_back(*std::move(input));
  }
  const absl::StatusOr<PutReport> report = PutJson(*table, std::move(inputs), args.options);
  if (!report.ok()) return report.status();
  context.PrintLine(
      JsonObject().Add("rows", report->rows).Add("position", report->position.sequence).text());
  return absl::OkStatus();
}

void AddPut(Command& program) {
  Command& verb = program.AddVerb("put", "Write rows given as JSON, in one commit");
  auto& args = verb.NewArguments<PutArguments>();
  args.table.Declare(verb);
  verb.Argument("ROW", Into(args.rows),
                "JSON objects, each with its id (default: lines of standard input)",
                Command::Need::kOptional);
  verb.Option("--column", "NAME", IntoName(args.options.column),
              "Write this column, not whole rows");
  verb.Flag("--patch", args.options.patch, "Change only the fields that a row names; null clears");
  verb.Flag("--if-absent", args.options.if_absent, "Only if the row, or the cell, does not exist");
  verb.Option("--if-equal", "ROW", Into(args.options.if_equal),
              "Only if the cell is as get printed it");
  DeclareConditions(verb, args.options);
  verb.Footer("If any row is malformed or any condition fails, nothing is written.");
  verb.Run([&args](Context& context) { return Put(args, context); });
}

struct DeleteArguments {
  TableArguments table;
  std::vector<RowId> ids;
  std::string column;
  WriteOptions options;
};

absl::StatusOr<Position> DeleteFrom(const DynamicTable& table, const DeleteArguments& args) {
  if (args.column.empty()) return table.Delete(args.ids, args.options);
  const absl::StatusOr<Column<Record>> column = table.column(args.column);
  return column.ok() ? column->Delete(args.ids, args.options) : column.status();
}

absl::Status Delete(const DeleteArguments& args, Context& context) {
  if (args.options.if_version && args.column.empty()) {
    return absl::InvalidArgumentError("a version belongs to one cell; name its --column");
  }
  const absl::StatusOr<DynamicTable> table = args.table.Open(context);
  if (!table.ok()) return table.status();
  const absl::StatusOr<Position> position = DeleteFrom(*table, args);
  if (!position.ok()) return position.status();
  context.PrintLine(JsonObject().Add("position", position->sequence).text());
  return absl::OkStatus();
}

void AddDelete(Command& program) {
  Command& verb = program.AddVerb("delete", "Delete rows by id, in one commit");
  auto& args = verb.NewArguments<DeleteArguments>();
  args.table.Declare(verb);
  verb.Argument("ID", Into(args.ids), "The rows' ids");
  verb.Option("--column", "NAME", IntoName(args.column), "Delete only this column's cells");
  DeclareConditions(verb, args.options);
  verb.Footer("Deleting an absent row is no error, and keeps a backfill from adding it.");
  verb.Run([&args](Context& context) { return Delete(args, context); });
}

}  // namespace

void AddRowVerbs(Command& program) {
  AddGet(program);
  AddExport(program);
  AddPut(program);
  AddDelete(program);
}

}  // namespace rowloom::cli
