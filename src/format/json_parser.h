#pragma once

#include <memory>

#include "format/parser.h"

namespace rowloom::format {

// JSON Lines: an object a line. Blank lines are passed over.
std::unique_ptr<Parser> NewJsonLinesParser();

}  // namespace rowloom::format
