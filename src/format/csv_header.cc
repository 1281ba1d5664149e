#include "format/csv_header.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "format/csv_cells.h"
#include "format/limits.h"

namespace rowloom::format {
namespace {

constexpr int kMaxTitleRows = 10;
constexpr std::string_view kHeaderRemedy = "if the file has no header, pass --header A,B,C";

// The first one outside quotes decides. Old Macintosh spreadsheets end lines with a bare CR.
char DetectLineEnd(std::string_view text) {
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (!quoted && (text[i] == '\n' || text[i] == '\r')) {
      const size_t next = text.find_first_not_of('\r', i);
      return next < text.size() && text[next] == '\n' ? '\n' : '\r';
    }
  }
  return '\n';
}

bool IsEmpty(const CsvCell& cell) { return cell.text.empty(); }

size_t FilledCells(const CsvRows& row) { return std::ranges::count(row.cells(), false, IsEmpty); }

bool IsNumber(const CsvCell& cell) {
  return (ParseScalar(cell.text, Notation::kPlain).traits & (trait::kInteger | trait::kReal)) != 0;
}

struct FirstRow {
  CsvDialect dialect;
  CsvRows row;
  bool exists = false;
};

// Splits the first row by the earliest of `delimiters` that gives it `width` cells, or else by the
// one that gives it the most.
absl::StatusOr<FirstRow> ReadFirstRow(std::string_view text, Place place, CsvDialect dialect,
                                      std::string_view delimiters, size_t width = 0) {
  std::optional<FirstRow> best;
  absl::Status failure;
  for (const char delimiter : delimiters) {
    dialect.delimiter = delimiter;
    CsvRows row(text, dialect, place);
    const absl::StatusOr<bool> exists = row.Next();
    failure.Update(exists.status());
    if (!exists.ok()) continue;
    if (!*exists || row.cells().size() == width) return FirstRow{dialect, std::move(row), *exists};
    if (!best || row.cells().size() > best->row.cells().size()) {
      best = FirstRow{dialect, std::move(row), true};
    }
  }
  // Any text is one tab-separated cell, so that reading does not outweigh a failure.
  if (!best ||
      (!failure.ok() && best->row.cells().size() == 1 && best->dialect.delimiter == '\t')) {
    return failure;
  }
  return *std::move(best);
}

// In order of preference.
std::string CandidateDelimiters(std::string_view text, char line_end, InputFormat format,
                                const CsvOptions& options) {
  if (format == InputFormat::kXlsx) return {kSheetDialect.delimiter};
  if (options.delimiter) return {*options.delimiter};
  if (format == InputFormat::kCsv) return ",;\t|";
  return TakeLine(text, line_end).find('\t') != std::string_view::npos ? "\t" : "\t,;|";
}

// A title is a short row with a much wider row of words under it.
absl::Status CheckForTitle(const FirstRow& first, std::string_view delimiters) {
  const std::vector<CsvCell>& cells = first.row.cells();
  // A row that has delimiters settles which one the file uses; cells under it may hold the others.
  if (cells.size() > 1) delimiters = {&first.dialect.delimiter, 1};
  const size_t filled = FilledCells(first.row) + (cells.front().text.empty() ? 1 : 0);
  CsvRows row = first.row;
  for (int i = 0; i < kMaxTitleRows; ++i) {
    const absl::StatusOr<FirstRow> next =
        ReadFirstRow(row.rest(), row.rest_place(), first.dialect, delimiters);
    if (!next.ok() || !next->exists) break;
    row = next->row;
    if (FilledCells(row) >= 2 * filled && std::ranges::none_of(row.cells(), IsNumber)) {
      return BadInput(first.row.place(), Quoted(cells.front().text),
                      " looks like a title above the header on line ", row.place().line,
                      "; pass --skip-lines ", row.place().line - 1,
                      cells.size() == 1 ? ", or --delimiter if the file has one column" : "");
    }
    if (filled > 1 && FilledCells(row) == filled && i > 0) break;
  }
  return absl::OkStatus();
}

std::string FoldCase(std::string_view name) {
  std::string folded;
  return icu::UnicodeString::fromUTF8(name).foldCase().toUTF8String(folded);
}

absl::Status SettleNames(std::vector<std::string>& names, const Place& place,
                         std::span<const std::string> known_names) {
  if (names.size() - std::ranges::count(names, "") > kMaxFields) {
    return BadInput(place, "the header has over ", kMaxFields, " names, which is the limit");
  }
  std::unordered_map<std::string, std::string> spelling;
  for (const std::string& known : known_names) spelling.try_emplace(FoldCase(known), known);
  std::unordered_map<std::string, size_t> column_of;
  for (size_t i = 0; i < names.size(); ++i) {
    std::string& name = names[i];
    if (name.empty()) continue;
    if (!IsValidUtf8(name)) return BadInput(place, kNotUtf8);
    if (std::ranges::find(known_names, name) == known_names.end()) {
      name = spelling.try_emplace(FoldCase(name), name).first->second;
    }
    if (const auto [first, is_new] = column_of.try_emplace(name, i); !is_new) {
      return BadInput(place, "the header has ", Quoted(name), " twice, in columns ",
                      first->second + 1, " and ", i + 1, "; rename one, or ", kHeaderRemedy);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CsvHeader> ReadCsvHeader(std::string_view text, Place place, InputFormat format,
                                        const CsvOptions& options,
                                        std::span<const std::string> known_names) {
  const bool is_sheet = format == InputFormat::kXlsx;
  const char line_end = is_sheet ? kSheetDialect.line_end : DetectLineEnd(text);
  for (uint64_t i = 0; i < options.skip_lines && !text.empty(); ++i, ++place.line) {
    TakeLine(text, line_end);
  }
  std::string delimiters = CandidateDelimiters(text, line_end, format, options);
  // Excel takes the delimiter from a first line such as "sep=;".
  if (text.starts_with("sep=") && text.find_first_of("\r\n") == 5) {
    delimiters = TakeLine(text, line_end).substr(4, 1);
    ++place.line;
  }

  const CsvDialect dialect{.line_end = line_end, .quotes = options.quotes.value_or(true)};
  ASSIGN_OR_RETURN(const FirstRow first,
                   ReadFirstRow(text, place, dialect, delimiters, options.header.size()));
  CsvHeader header{
      .dialect = first.dialect, .is_sheet = is_sheet, .body = text, .body_place = place};
  header.all_quoted = is_sheet || std::ranges::all_of(first.row.cells(), &CsvCell::quoted);
  if (!options.header.empty()) {
    header.names = options.header;
  } else if (first.exists) {
    const std::vector<CsvCell>& cells = first.row.cells();
    // A sheet's table need not start in its first column.
    const CsvCell& start = is_sheet ? *std::ranges::find(cells, false, IsEmpty) : cells.front();
    if (IsNumber(start)) {
      return BadInput(first.row.place(), "the header starts with the number ", start.text, "; ",
                      kHeaderRemedy, ", and if it has, --skip-lines ", first.row.place().line,
                      " too");
    }
    RETURN_IF_ERROR(CheckForTitle(first, delimiters));
    std::string buffer;
    for (const CsvCell& cell : cells) {
      std::string_view name = cell.Unescaped(buffer);
      if (cell.quoted && !is_sheet && HasFormulaGuard(name)) name.remove_prefix(1);
      header.names.emplace_back(absl::StripAsciiWhitespace(ToAbsl(name)));
    }
    header.body = first.row.rest();
    header.body_place = first.row.rest_place();
  }
  for (std::string& name : header.names) {
    header.holds_json.push_back(name.ends_with(kJsonColumnSuffix));
    if (header.holds_json.back()) name.resize(name.size() - kJsonColumnSuffix.size());
  }
  RETURN_IF_ERROR(SettleNames(header.names, first.row.place(), known_names));
  return header;
}

}  // namespace rowloom::format
