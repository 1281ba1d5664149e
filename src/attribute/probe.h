#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "attribute/formula.h"

namespace rowloom::attribute {

// The formula's rows, ascending, found by taking the few rows that one clause lists and looking
// each up in the others. Nullopt if that would cost more than a pass over all `rows`.
std::optional<std::vector<uint32_t>> ProbeFewRows(const Formula& formula, uint32_t rows);

}  // namespace rowloom::attribute
