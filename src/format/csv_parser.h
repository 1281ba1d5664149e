#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/csv_header.h"
#include "format/parser.h"

namespace rowloom::format {

// For the rows under a header. An empty cell, or one of `nulls`, is a null unless it is quoted.
std::unique_ptr<Parser> NewCsvParser(const CsvHeader& header, std::vector<std::string> nulls);

}  // namespace rowloom::format
