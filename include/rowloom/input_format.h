// How the text of an input file is laid out.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rowloom {

enum class InputFormat {
  kJsonLines,  // An object a line, or one array of objects.
  kCsv,
  kTsv,
  kXlsx,
  kHive,  // Hive's default text, whose fields CsvOptions::header names.
};

enum class DecimalMark { kPoint, kComma };

// For CSV and TSV. A workbook takes `header`, `nulls` and `skip_lines`, and Hive text the first
// two.
struct CsvOptions {
  bool operator==(const CsvOptions&) const = default;

  // The field names, for files that have no header line.
  std::vector<std::string> header;
  // Cells that mean "no value", besides the empty one.
  std::vector<std::string> nulls;
  // If empty, whichever of , ; | and tab the header has most of. For TSV, a tab if it has one.
  std::optional<char> delimiter;
  // Whether a cell that starts with a quote runs to its closing quote. If empty it does, except
  // that tab-separated lines which could be one row or several are refused.
  std::optional<bool> quotes;
  // Reads numbers as a spreadsheet shows them: 1,234.5 or 1.234,5, and (7) or 7- for -7. If empty,
  // such cells are text, though a file with semicolons may have plain decimal commas.
  std::optional<DecimalMark> decimal;
  // Lines to pass over at the top of each file, such as a title.
  uint64_t skip_lines = 0;
};

}  // namespace rowloom
