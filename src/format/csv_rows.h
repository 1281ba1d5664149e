// Splitting delimited text into rows and cells.
//
// A quote opens a cell only at its start; elsewhere it is a character like any other. Spaces
// around a cell are dropped, unless they are inside its quotes.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/parser.h"

namespace rowloom::format {

struct CsvDialect {
  char delimiter = ',';
  char line_end = '\n';
  bool quotes = true;  // If not, a quote is always a character like any other.
};

// Of a workbook's sheet as text. A cell may have several lines, which must not count as rows.
inline constexpr CsvDialect kSheetDialect{.line_end = '\x1e'};

struct CsvCell {
  std::string_view text;  // Without its quotes.
  bool quoted = false;

  // With doubled quotes made single, in `buffer` if there are any.
  std::string_view Unescaped(std::string& buffer) const;
};

class CsvRows {
 public:
  // `place` is where `text` starts.
  CsvRows(std::string_view text, CsvDialect dialect, Place place)
      : text_(text), dialect_(dialect), place_(place), next_line_(place.line) {}

  // Moves to the next row that has anything in it. False if there is none.
  absl::StatusOr<bool> Next();

  const std::vector<CsvCell>& cells() const { return cells_; }
  const Place& place() const { return place_; }
  // The current row as it is written, without its line end.
  std::string_view text() const { return row_; }

  // What comes after the current row.
  std::string_view rest() const { return text_.substr(at_); }
  Place rest_place() const { return {place_.file, next_line_}; }

  // The size of the longest run of whole rows at the front of rest(). Faster than calling Next.
  size_t WholeRows() const;

 private:
  absl::Status ReadRow();
  bool IsSpace(char c) const {
    return (c == ' ' || c == '\t' || c == '\r') && c != dialect_.delimiter &&
           c != dialect_.line_end;
  }
  bool IsBoundary(char c) const { return c == dialect_.delimiter || c == dialect_.line_end; }
  size_t SkipSpaces(size_t at) const;
  size_t LineEnd(size_t at) const;
  size_t ClosingQuote(size_t open) const;
  bool StartsCell(size_t at) const;
  bool EndsCell(size_t at) const;

  std::string_view text_;
  CsvDialect dialect_;
  Place place_;
  uint64_t next_line_;
  size_t at_ = 0;
  std::string_view row_;
  std::vector<CsvCell> cells_;
};

}  // namespace rowloom::format
