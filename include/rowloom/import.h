// Loading files into a table.

#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/database.h"
#include "rowloom/input.h"
#include "rowloom/input_format.h"
#include "rowloom/load.h"

namespace rowloom {

struct ImportOptions {
  // The input's field that holds each row's id. If empty, the table's id field, or else "id".
  std::string id_field;
  // Numbers the records 1, 2, ... across all files, for input that has no id.
  bool row_numbers = false;
  // The column that gets the cells. If empty, "main"; or, for a declared table that
  // has no such column, all its default ones.
  std::string column;
  // New fields that are to hold text, even if this input has only numbers in them.
  std::vector<std::string> text_fields;
  // If empty, each file's extension decides, or else its first character.
  std::optional<InputFormat> format;
  // The text's encoding, by any name that ICU knows, such as "gb18030". If empty, UTF-8.
  std::string encoding;
  // The name of the sheet to read from each workbook. If empty, the first that is not hidden.
  std::string sheet;
  CsvOptions csv;
  // If set, bad records go to this new file as JSON Lines, with their places and reasons, and the
  // others are loaded. It is made only if there are any. The import still fails if all are bad, or
  // if kReplace is not forced.
  std::filesystem::path reject_file;
  LoadOptions load;
};

struct ImportReport : LoadReport {
  uint64_t rejected = 0;  // Records in the reject file.
  // What may surprise the user, a sentence each: a new field that looks numeric but is kept as
  // text, sheets that were not read, or a new column that the default view skips.
  std::vector<std::string> notes;
};

// Loads files of any InputFormat, plain, gzip or zstd, as one commit. The path "-" is standard
// input, and a folder stands for its ListParts.
//
// Creates the table and the column if needed. A new table gets a type inferred from the whole
// input, which later imports extend; against a declared type an unknown field is an error.
//
// On any error nothing changes. Bad input is InvalidArgument, with its file, line and field.
// Thread-safe; imports into one table take turns.
absl::StatusOr<ImportReport> ImportFiles(const Database& database, std::string_view table,
                                         const std::vector<std::filesystem::path>& files,
                                         const ImportOptions& options = {});

// The same for bytes from anywhere.
absl::StatusOr<ImportReport> ImportInputs(const Database& database, std::string_view table,
                                          std::vector<Input> inputs,
                                          const ImportOptions& options = {});

// The same for the rest of a stream, which messages call "input".
absl::StatusOr<ImportReport> ImportStream(const Database& database, std::string_view table,
                                          std::istream& input, const ImportOptions& options = {});

}  // namespace rowloom
