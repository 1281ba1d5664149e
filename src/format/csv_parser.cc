#include "format/csv_parser.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "format/csv_cells.h"
#include "format/json_parser.h"

namespace rowloom::format {
namespace {

// pandas and R write their row labels first, under no name.
constexpr std::string_view kUnnamedFirstColumn = "column_1";

Notation NotationOf(const CsvDialect& dialect, std::optional<DecimalMark> mark) {
  if (mark)
    return mark == DecimalMark::kPoint ? Notation::kFormattedPoint : Notation::kFormattedComma;
  // Spreadsheets write semicolons where the comma is the decimal mark.
  return dialect.delimiter == ';' ? Notation::kEitherMark : Notation::kPlain;
}

class CsvParser : public Parser {
 public:
  CsvParser(const CsvHeader& header, const CsvOptions& options)
      : dialect_(header.dialect),
        names_(header.names),
        holds_json_(header.holds_json),
        nulls_(options.nulls),
        all_quoted_(header.all_quoted),
        is_sheet_(header.is_sheet),
        doubts_quotes_(!options.quotes && dialect_.delimiter == '\t'),
        notation_(NotationOf(dialect_, options.decimal)),
        min_cells_(names_.size()) {
    while (min_cells_ > 0 && names_[min_cells_ - 1].empty()) --min_cells_;
  }

  char line_end() const override { return dialect_.line_end; }
  Notation notation() const override { return notation_; }

  size_t WholeRecords(std::string_view text) const override {
    return CsvRows(text, dialect_, {}).WholeRows();
  }

  absl::Status Parse(std::string_view text, Place place, TapeWriter& out) const override {
    ChunkState chunk{.is_utf8 = IsValidUtf8(text), .keys = std::vector(names_.size(), kRecordKey)};
    CsvRows rows(text, dialect_, place);
    while (true) {
      ASSIGN_OR_RETURN(const bool has_row, rows.Next());
      if (!has_row) return absl::OkStatus();
      out.BeginRecord(rows.place().line, rows.text());
      RETURN_IF_ERROR(out.EndRecord(AddRow(rows, chunk, out)));
    }
  }

 private:
  // What the rows of one chunk share.
  struct ChunkState {
    bool is_utf8;
    std::vector<KeyId> keys;  // Of each column, or kRecordKey until its first use.
    std::string buffer;
    std::vector<CsvCell> padded;
  };

  absl::Status AddRow(const CsvRows& row, ChunkState& chunk, TapeWriter& out) const {
    RETURN_IF_ERROR(CheckShape(row));
    if (!chunk.is_utf8) RETURN_IF_ERROR(CheckUtf8(row));
    std::span<const CsvCell> cells = row.cells();
    if (is_sheet_) {  // It leaves out the empty cells at the end of a row.
      chunk.padded.assign(cells.begin(), cells.end());
      chunk.padded.resize(names_.size());
      cells = chunk.padded;
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      const CsvCell& cell = cells[i];
      if (chunk.keys[i] != kRecordKey) [[likely]] {
        out.AddKeyAgain(chunk.keys[i]);
      } else if (names_[i].empty() && cell.text.empty()) {
        continue;
      } else if (names_[i].empty() && i > 0) {
        return Unnamed(row, i);
      } else {
        chunk.keys[i] = out.AddKey(kRecordKey, names_[i].empty() ? kUnnamedFirstColumn : names_[i]);
      }
      if (IsNull(cell)) {
        out.AddNull();
      } else if (holds_json_[i]) [[unlikely]] {
        RETURN_IF_ERROR(
            AddJsonCell(cell.Unescaped(chunk.buffer), names_[i], chunk.keys[i], row.place(), out));
      } else if (cell.quoted) {
        AddQuoted(chunk.keys[i], cell.Unescaped(chunk.buffer), cells.front().quoted, out);
      } else {
        out.AddCell(chunk.keys[i], cell.text);
      }
    }
    out.EndMembers();
    return absl::OkStatus();
  }

  // A number needs no quotes, so it is text if its row does not have them from the start.
  void AddQuoted(KeyId key, std::string_view text, bool row_is_quoted, TapeWriter& out) const {
    if (is_sheet_) return out.AddSheetText(key, text);
    if (HasFormulaGuard(text)) return out.AddString(key, text.substr(1));
    if (row_is_quoted || all_quoted_ || MayGroupWithPoints(notation_) ||
        ParseScalar(text, Notation::kPlain).traits == trait::kText) {
      return out.AddCell(key, text);
    }
    out.AddString(key, text);
  }

  bool IsNull(const CsvCell& cell) const {
    if (cell.quoted && !all_quoted_) return false;
    return cell.text.empty() || (!nulls_.empty() && std::ranges::count(nulls_, cell.text) > 0);
  }

  absl::Status CheckUtf8(const CsvRows& row) const {
    for (size_t i = 0; i < row.cells().size(); ++i) {
      if (IsValidUtf8(row.cells()[i].text)) continue;
      return BadInput(row.place(), "field ", Quoted(names_[i]), ": ", kNotUtf8);
    }
    return absl::OkStatus();
  }

  // In a file that never quotes, a cell that starts with a quote would swallow the rows up to a
  // cell that ends with one.
  bool MayBeSeveralRows(const CsvRows& row) const {
    const uint64_t more_lines = row.rest_place().line - row.place().line - 1;
    if (more_lines == 0 || names_.size() == 1) return false;
    size_t quoted_tabs = 0;
    for (const CsvCell& cell : row.cells()) quoted_tabs += std::ranges::count(cell.text, '\t');
    return quoted_tabs == more_lines * (names_.size() - 1);
  }

  static absl::Status Unnamed(const CsvRows& row, size_t column) {
    return BadInput(row.place(), "column ", column + 1, " holds ", Quoted(row.cells()[column].text),
                    " but has no name in the header; give it one");
  }

  absl::Status CheckShape(const CsvRows& row) const {
    const std::vector<CsvCell>& cells = row.cells();
    if (cells.size() > names_.size() && is_sheet_) return Unnamed(row, cells.size() - 1);
    if (cells.size() > names_.size()) {
      return BadInput(row.place(), "the row has ", cells.size(), " cells, but the header has ",
                      names_.size(), "; quote any cell that holds a ",
                      Quoted({&dialect_.delimiter, 1}));
    }
    if (cells.size() < min_cells_ && !is_sheet_) {
      return BadInput(row.place(), "the row ends before field ", Quoted(names_[cells.size()]),
                      ", with ", cells.size(), " of the header's ", min_cells_,
                      " cells; complete or remove it");
    }
    if (cells.size() > 1 && std::ranges::equal(cells, names_, {}, &CsvCell::text)) {
      return BadInput(row.place(), "the row repeats the header; remove it");
    }
    if (doubts_quotes_ && MayBeSeveralRows(row)) {
      return BadInput(row.place(), "quotes join this line to line ", row.rest_place().line - 1,
                      ", though each line is a whole row; pass --quotes off if they are rows, or ",
                      "--quotes on if they are one");
    }
    return absl::OkStatus();
  }

  CsvDialect dialect_;
  std::vector<std::string> names_;
  std::vector<bool> holds_json_;
  std::vector<std::string> nulls_;
  bool all_quoted_;
  bool is_sheet_;
  bool doubts_quotes_;
  Notation notation_;
  size_t min_cells_;  // A row may stop after the last column that has a name.
};

}  // namespace

std::unique_ptr<Parser> NewCsvParser(const CsvHeader& header, const CsvOptions& options) {
  return std::make_unique<CsvParser>(header, options);
}

}  // namespace rowloom::format
