#include "format/csv_parser.h"

#include <algorithm>
#include <utility>

namespace rowloom::format {
namespace {

class CsvParser : public Parser {
 public:
  CsvParser(const CsvHeader& header, std::vector<std::string> nulls)
      : dialect_(header.dialect),
        names_(header.names),
        nulls_(std::move(nulls)),
        all_quoted_(header.all_quoted),
        // Spreadsheets write semicolons where the comma is the decimal mark.
        token_(dialect_.delimiter == ';' ? Token::kCommaCell : Token::kCell),
        min_cells_(names_.size()) {
    while (min_cells_ > 0 && names_[min_cells_ - 1].empty()) --min_cells_;
  }

  char line_end() const override { return dialect_.line_end; }

  size_t WholeRecords(std::string_view text) const override {
    return CsvRows(text, dialect_, {}).WholeRows();
  }

  absl::Status Parse(std::string_view text, Place place, TapeWriter& out) const override {
    const bool is_utf8 = IsValidUtf8(text);
    CsvRows rows(text, dialect_, place);
    std::string buffer;
    while (true) {
      ASSIGN_OR_RETURN(const bool has_row, rows.Next());
      if (!has_row) return absl::OkStatus();
      RETURN_IF_ERROR(CheckShape(rows));
      out.BeginRecord(rows.place().line);
      for (size_t i = 0; i < rows.cells().size(); ++i) {
        const CsvCell& cell = rows.cells()[i];
        if (names_[i].empty()) [[unlikely]] {
          if (cell.text.empty()) continue;
          return BadInput(rows.place(), "column ", i + 1, " holds ", Quoted(cell.text),
                          " but has no name in the header; give it one");
        }
        if (!is_utf8 && !IsValidUtf8(cell.text)) [[unlikely]] {
          return BadInput(rows.place(), "field ", Quoted(names_[i]), ": ", kNotUtf8);
        }
        const KeyId key = out.AddKey(kRecordKey, names_[i]);
        if (IsNull(cell)) {
          out.AddNull();
        } else {
          out.AddCell(key, token_, cell.Unescaped(buffer));
        }
      }
      out.EndMembers();
    }
  }

 private:
  bool IsNull(const CsvCell& cell) const {
    if (cell.quoted && !all_quoted_) return false;
    return cell.text.empty() || std::ranges::find(nulls_, cell.text) != nulls_.end();
  }

  absl::Status CheckShape(const CsvRows& row) const {
    const std::vector<CsvCell>& cells = row.cells();
    if (cells.size() > names_.size()) {
      return BadInput(row.place(), "the row has ", cells.size(), " cells, but the header has ",
                      names_.size(), "; quote any cell that holds a ",
                      Quoted({&dialect_.delimiter, 1}));
    }
    if (cells.size() < min_cells_) {
      return BadInput(row.place(), "the row ends before field ", Quoted(names_[cells.size()]),
                      ", with ", cells.size(), " of the header's ", min_cells_,
                      " cells; complete or remove it");
    }
    if (cells.size() > 1 && std::ranges::equal(cells, names_, {}, &CsvCell::text)) {
      return BadInput(row.place(), "the row repeats the header; remove it");
    }
    return absl::OkStatus();
  }

  CsvDialect dialect_;
  std::vector<std::string> names_;
  std::vector<std::string> nulls_;
  bool all_quoted_;
  Token token_;
  size_t min_cells_;  // A row may stop after the last column that has a name.
};

}  // namespace

std::unique_ptr<Parser> NewCsvParser(const CsvHeader& header, std::vector<std::string> nulls) {
  return std::make_unique<CsvParser>(header, std::move(nulls));
}

}  // namespace rowloom::format
