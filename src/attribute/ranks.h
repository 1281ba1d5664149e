// Sets of a column's ranks.

#pragma once

#include <vector>

#include "attribute/column.h"
#include "rule/rule.h"

namespace rowloom::attribute {

// Ascending ranges, none of which is empty or touches the next.
using Ranks = std::vector<RankRange>;

// The ranks whose values pass a test of the column's field.
Ranks RanksPassing(const rule::Node& test, const Column& column);

Ranks Complement(const Ranks& ranks, const Column& column);
Ranks Union(const Ranks& a, const Ranks& b);

}  // namespace rowloom::attribute
