#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"
#include "rowloom/import.h"

namespace rowloom::cli {
namespace {

struct ImportArguments {
  TableArguments target;
  std::vector<std::string> files;
  std::string rejects;
  ImportOptions options;
};

absl::StatusOr<std::vector<std::string>> ExpandFolders(const std::vector<std::string>& paths,
                                                       const Context& context) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    const absl::StatusOr<std::vector<std::string>> parts =
        ListParts(path == "-" ? path : std::string(context.Resolve(path)));
    if (!parts.ok()) return parts.status();
    if (parts->empty()) files.push_back(path);
    for (const std::string& part : *parts) files.push_back(std::filesystem::path(path) / part);
  }
  return files;
}

absl::StatusOr<ImportReport> Load(const Database& database, const ImportArguments& args,
                                  Context& context) {
  const absl::StatusOr<std::vector<std::string>> files = ExpandFolders(args.files, context);
  if (!files.ok()) return files.status();
  Terminal& terminal = context.terminal();
  std::vector<Input> inputs;
  for (const std::string& file : *files) {
    absl::StatusOr<Input> input = terminal.OpenInput(file);
    if (!input.ok()) return input.status();
    inputs.push_back(*std::move(input));
  }
  ProgressLine progress(terminal);
  ImportOptions options = args.options;
  options.load.progress = progress.callback();
  if (!args.rejects.empty()) options.reject_file = context.Resolve(args.rejects);
  return ImportInputs(database, args.target.table, std::move(inputs), options);
}

absl::Status Import(const ImportArguments& args, Context& context) {
  absl::StatusOr<ImportReport> report;
  absl::Status loaded = WithCreatedDatabase(
      args.target.database, context,
      [&](const Database& database) { return (report = Load(database, args, context)).status(); });
  if (!loaded.ok()) return loaded;
  for (const std::string& note : report->notes) context.Tell("note: " + note);
  JsonObject counts;
  counts.Add("added", report->added)
      .Add("changed", report->changed)
      .Add("unchanged", report->unchanged)
      .Add("deleted", report->deleted)
      .Add("spared", report->spared)
      .Add("duplicates", report->duplicates)
      .Add("erased", report->erased);
  if (!args.rejects.empty()) counts.Add("rejected", report->rejected);
  context.PrintLine(counts.Add("position", report->position.sequence).text());
  return absl::OkStatus();
}

Target IntoDelimiter(std::optional<char>& delimiter) {
  return {[&delimiter](const std::string& word) {
    if (word == "tab" || word == "\\t") {
      delimiter = '\t';
    } else if (word.size() == 1) {
      delimiter = word.front();
    } else {
      return BadWord(word, "one ASCII character, or tab");
    }
    return absl::OkStatus();
  }};
}

void DeclareLayout(Command& verb, ImportOptions& options) {
  verb.Option("--format", "FORMAT",
              OneOf(options.format, {{"json", InputFormat::kJsonLines},
                                     {"jsonl", InputFormat::kJsonLines},
                                     {"csv", InputFormat::kCsv},
                                     {"tsv", InputFormat::kTsv},
                                     {"xlsx", InputFormat::kXlsx},
                                     {"hive", InputFormat::kHive}}),
              "json, jsonl, csv, tsv, xlsx or hive (default: by extension, else by content)");
  verb.Option("--encoding", "NAME", IntoName(options.encoding),
              "Such as gb18030, windows-1252 or utf-16 (default: UTF-8)");
  verb.Option("--sheet", "NAME", IntoName(options.sheet),
              "The sheet of a workbook (default: the first)");
  verb.Option("--header", "A,B,C", IntoNames(options.csv.header),
              "Field names, for Hive text or CSV with no header line");
  verb.Option("--null", "TEXT", Into(options.csv.nulls),
              "A cell that means no value, besides the empty one; repeatable");
  verb.Option("--delimiter", "CHAR", IntoDelimiter(options.csv.delimiter),
              "Between cells (default: found from the header)");
  verb.Option("--quotes", "on|off", OneOf(options.csv.quotes, {{"on", true}, {"off", false}}),
              "Whether quotes enclose cells (default: on)");
  verb.Option(
      "--decimal", "MARK",
      OneOf(options.csv.decimal, {{"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma}}),
      "point or comma: read numbers such as 1,234.5 or 1.234,5");
  verb.Option("--skip-lines", "N", Into(options.csv.skip_lines),
              "Lines to pass over above the header");
}

}  // namespace

void AddImportVerb(Command& program) {
  Command& verb =
      program.AddVerb("import", "Load JSON, CSV, TSV, Excel or Hive files, all or nothing");
  auto& args = verb.NewArguments<ImportArguments>();
  ImportOptions& options = args.options;
  args.target.Declare(verb);
  verb.Argument("FILE", Into(args.files),
                "Plain, gzip or zstd, or a folder of parts; - is standard input");
  verb.Option("--id", "FIELD", Into(options.id_field),
              "The field with each row's id (default: the table's, or id)");
  verb.Flag("--row-numbers", options.row_numbers, "Use 1, 2, ... as the ids");
  verb.Exclude("--id", "--row-numbers");
  verb.Option("--column", "NAME", Into(options.column), "The column to load (default: main)");
  verb.Option("--text", "A,B", IntoNames(options.text_fields),
              "New fields that hold text, even if they look like numbers");
  verb.Option("--mode", "MODE",
              OneOf(options.load.mode, {{"upsert", LoadMode::kUpsert},
                                        {"replace", LoadMode::kReplace},
                                        {"backfill", LoadMode::kBackfill}}),
              "upsert (default), replace or backfill");
  verb.Option("--as-of", "TIME", Into(options.load.as_of),
              "Spare cells written or deleted since then (RFC 3339; UTC if no zone)");
  verb.Flag("--force", options.load.force,
            "Let replace delete over a fifth of the rows, or drop a field");
  verb.Option("--rejects", "FILE", IntoName(args.rejects),
              "Set bad records aside in this new file, and load the others");
  verb.Flag("--silent", options.load.silent, "Log no changes, so followers keep the old values");
  DeclareLayout(verb, options);
  verb.Footer(
      "Creates the database and the table if needed, and infers a type if none was declared.\n\n"
      "Modes, on that one column:\n"
      "  upsert    changes only the fields that a record has; a null clears one\n"
      "  replace   records replace cells, and ids that the files lack are deleted\n"
      "  backfill  writes only where nothing was ever written or deleted");
  verb.Run([&args](Context& context) { return Import(args, context); });
}

}  // namespace rowloom::cli
