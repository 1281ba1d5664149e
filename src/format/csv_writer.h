#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "format/json_writer.h"

namespace rowloom::format {

// Turns rows into lines of cells, with values spelled as the JsonWriter spells them. A missing
// value is an empty cell. For one thread.
class CsvWriter {
 public:
  CsvWriter(JsonWriter values, char delimiter);

  // Each appends one line, without its end.
  void AppendHeader(std::string& out) const;
  absl::Status Append(RowId id, std::string_view wire, std::string& out);

 private:
  JsonWriter values_;
  char delimiter_;
  std::vector<JsonWriter::Cell> cells_;
};

}  // namespace rowloom::format
