#pragma once

#include <memory>
#include <string_view>

#include "format/parser.h"
#include "rowloom/input_format.h"

namespace rowloom::format {

inline constexpr char kHiveFieldEnd = '\001';

// Hive's default text format: \001 between fields, \002 between the items of a list or a map, \003
// after a map's key, and \N for null. Nothing is quoted, escaped or trimmed. The options' header
// names the fields.
absl::StatusOr<std::unique_ptr<Parser>> NewHiveParser(std::string_view file,
                                                      const CsvOptions& options);

}  // namespace rowloom::format
