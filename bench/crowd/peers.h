// What a team would build without Rowloom.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "crowd/users.h"

namespace rowloom::bench {

// The users whose field has one of some values, or if it is negated, the others.
struct Term {
  int User::* field;
  std::vector<int> values;
  bool negated = false;
};

// Over a CRoaring bitmap for each value, of dense row numbers: its best case. Intersects the terms
// in the order given, in place, and unless `materialize` is set only counts in the last step. There
// are at least two terms, and the first is not negated.
uint64_t CountWithCRoaring(const std::vector<Term>& terms, bool materialize);

// In an analysed in-memory table, with an index that covers each of the benchmark's rules.
uint64_t CountWithSqlite(const std::string& where);

}  // namespace rowloom::bench
