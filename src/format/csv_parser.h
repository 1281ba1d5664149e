#pragma once

#include <memory>

#include "format/csv_header.h"
#include "format/parser.h"

namespace rowloom::format {

// For the rows under a header. An empty cell, or one of the options' nulls, is a null unless it is
// quoted.
std::unique_ptr<Parser> NewCsvParser(const CsvHeader& header, const CsvOptions& options);

}  // namespace rowloom::format
