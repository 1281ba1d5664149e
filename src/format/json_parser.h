#pragma once

#include <memory>
#include <string_view>

#include "format/parser.h"

namespace rowloom::format {

// JSON Lines: an object a line. Blank lines are passed over.
std::unique_ptr<Parser> NewJsonLinesParser();

// One array of objects, laid out in any way.
std::unique_ptr<Parser> NewJsonArrayParser();

// Adds the JSON value in `text` as that of the record's member `key`, which `field` names.
absl::Status AddJsonCell(std::string_view text, std::string_view field, KeyId key,
                         const Place& place, TapeWriter& out);

}  // namespace rowloom::format
