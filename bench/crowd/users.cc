#include "crowd/users.h"

#include <cmath>
#include <random>

#include "absl/strings/str_cat.h"

namespace rowloom::bench {

const std::vector<User>& Users() {
  static const std::vector<User> users = [] {
    std::mt19937_64 random(1);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    std::vector<User> made(4'000'000);
    RowId millisecond = RowId{1} << 38;
    for (User& user : made) {
      millisecond += 1 + below(5000);
      user = {.id = millisecond << 22 | below(1 << 22),
              .gender = below(2),
              .level = below(5),
              .city = static_cast<int>(std::pow(301, below(1'000'000) / 1e6)) - 1,
              .age = 15 + below(60),
              .spend = below(1'000'000)};
    }
    return made;
  }();
  return users;
}

std::string UsersAsCsv() {
  std::string csv = "id,gender,level,city,age,spend\n";
  for (const User& u : Users()) {
    absl::StrAppend(&csv, u.id, ",", u.gender, ",", u.level, ",", u.city, ",", u.age, ",", u.spend,
                    "\n");
  }
  return csv;
}

}  // namespace rowloom::bench
