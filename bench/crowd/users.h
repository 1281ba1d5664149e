// The generated users that every engine is given.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rowloom/position.h"

namespace rowloom::bench {

// Fields are independent of each other and of the id, so no engine gains from the order of rows.
struct User {
  RowId id;    // Ascending and sparse, as a snowflake id is.
  int gender;  // 0 or 1.
  int level;   // 0 to 4.
  int city;    // 0 to 299, the low ones far more often.
  int age;     // 15 to 74.
  int spend;   // 0 to 999,999.
};

// 4 million of them.
const std::vector<User>& Users();
std::string UsersAsCsv();

}  // namespace rowloom::bench
