// One sheet of an Excel workbook as delimited text, so that it follows the rules of CSV.
//
// Row N of the sheet is line N, in the dialect kSheetDialect. Text and dates are in quotes, and
// numbers and booleans are not.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "format/source.h"

namespace rowloom::format {

// `head` was already read from `rest`. If `sheet` is empty, reads the first that is not hidden, and
// adds a sentence to `notes` if there are others.
absl::StatusOr<std::unique_ptr<Source>> SheetSource(std::string head, Source& rest,
                                                    const std::string& sheet,
                                                    std::vector<std::string>& notes);

}  // namespace rowloom::format
