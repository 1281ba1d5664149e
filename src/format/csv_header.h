// Reading the top of a delimited file: its dialect and its fields' names.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/csv_rows.h"
#include "rowloom/input_format.h"

namespace rowloom::format {

struct CsvHeader {
  CsvDialect dialect;
  std::vector<std::string> names;  // Empty for a column that has none.
  std::vector<bool> holds_json;    // For each name.
  bool all_quoted = false;         // If so, the file quotes every cell and quotes mean nothing.
  bool is_sheet = false;           // If so, its text is quoted and nothing else is.
  std::string_view body;
  Place body_place;
};

// `text` is the start of the file at `place`. A name that differs from one of `known_names` only
// in letter case becomes that one. If the file has no rows, there are no names.
absl::StatusOr<CsvHeader> ReadCsvHeader(std::string_view text, Place place, InputFormat format,
                                        const CsvOptions& options,
                                        std::span<const std::string> known_names);

}  // namespace rowloom::format
