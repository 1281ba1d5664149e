#pragma once

#include <cstdint>

#include "attribute/column.h"
#include "attribute/formula.h"
#include "attribute/ranks.h"

namespace rowloom::attribute {

// The cheapest formula for the rows that have a value of one of these ranks. `rows` is the size of
// the column's block.
Formula RowsWith(const Column& column, const Ranks& ranks, uint32_t rows);

// The rows that have any value.
Formula RowsPresent(const Column& column, uint32_t rows);

}  // namespace rowloom::attribute
