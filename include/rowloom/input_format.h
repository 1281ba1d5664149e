// How the text of an input file is laid out.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rowloom {

enum class InputFormat { kJsonLines, kCsv, kTsv };

// For CSV and TSV.
struct CsvOptions {
  // The field names, for files that have no header line.
  std::vector<std::string> header;
  // Cells that mean "no value", besides the empty one.
  std::vector<std::string> nulls;
  // If empty, a tab for TSV, and for CSV whichever of , ; | and tab the header has most of.
  std::optional<char> delimiter;
  // Lines to pass over at the top of each file, such as a title.
  uint64_t skip_lines = 0;
};

}  // namespace rowloom
