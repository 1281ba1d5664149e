#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>
#include <vector>

#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"
#include "rowloom/import.h"

namespace rowloom::cli {
namespace {

namespace fs = std::filesystem;

struct ImportArguments {
  TableArguments target;
  std::vector<std::string> files;
  ImportOptions options;
};

// Notes what is absent before a database is opened, so that a failed first import can undo it.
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
    std::error_code ignored;  // The import's own error is the one to report.
    for (const auto& entry : fs::directory_iterator(folder_, ignored))
      fs::remove_all(entry, ignored);
    for (const fs::path& path : missing_) fs::remove(path, ignored);
  }

 private:
  fs::path folder_;
  std::vector<fs::path> missing_;  // The innermost first.
  bool held_nothing_ = false;
};

absl::StatusOr<ImportReport> Load(const ImportArguments& args) {
  const FolderBefore before(args.target.database);
  const absl::StatusOr<Database> database = Database::Open(args.target.database);
  if (!database.ok()) return database.status();
  ProgressLine progress;
  ImportOptions options = args.options;
  options.load.progress = progress.callback();
  absl::StatusOr<ImportReport> report =
      ImportFiles(*database, args.target.table, {args.files.begin(), args.files.end()}, options);
  if (!report.ok()) before.Restore(*database);
  return report;
}

absl::Status Import(const ImportArguments& args) {
  const absl::StatusOr<ImportReport> report = Load(args);
  if (!report.ok()) return report.status();
  for (const std::string& note : report->notes) std::cerr << "rowloom: note: " << note << '\n';
  PrintLine(JsonObject()
                .Add("added", report->added)
                .Add("changed", report->changed)
                .Add("unchanged", report->unchanged)
                .Add("deleted", report->deleted)
                .Add("spared", report->spared)
                .Add("duplicates", report->duplicates)
                .Add("position", report->position.sequence)
                .text());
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
              OneOf(options.format, {{"jsonl", InputFormat::kJsonLines},
                                     {"csv", InputFormat::kCsv},
                                     {"tsv", InputFormat::kTsv}}),
              "jsonl, csv or tsv (default: by extension, else by content)");
  verb.Option("--header", "A,B,C", IntoNames(options.csv.header),
              "Field names, for CSV or TSV with no header line");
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
  Command& verb = program.AddVerb("import", "Load JSON Lines, CSV or TSV files, all or nothing");
  auto& args = verb.NewArguments<ImportArguments>();
  ImportOptions& options = args.options;
  args.target.Declare(verb);
  verb.Argument("FILE", Into(args.files), "Plain or gzip; - is standard input");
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
  DeclareLayout(verb, options);
  verb.Footer(
      "Creates the database and the table if needed, and infers a type if none was declared.\n\n"
      "Modes, on that one column:\n"
      "  upsert    changes only the fields that a record has; a null clears one\n"
      "  replace   records replace cells, and ids that the files lack are deleted\n"
      "  backfill  writes only where nothing was ever written or deleted");
  verb.Run([&args] { return Import(args); });
}

}  // namespace rowloom::cli
