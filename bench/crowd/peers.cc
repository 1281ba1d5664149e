#include "crowd/peers.h"

#include <roaring/roaring.h>
#include <sqlite3.h>

#include <algorithm>
#include <list>
#include <memory>
#include <stdexcept>
#include <utility>

namespace rowloom::bench {
namespace {

struct FreeBitmap {
  void operator()(roaring_bitmap_t* bitmap) const { roaring_bitmap_free(bitmap); }
};
using Bitmap = std::unique_ptr<roaring_bitmap_t, FreeBitmap>;

// By value.
const std::vector<Bitmap>& BitmapsOf(int User::* field) {
  static std::list<std::pair<int User::*, std::vector<Bitmap>>> known;
  for (const auto& [known_field, bitmaps] : known) {
    if (known_field == field) return bitmaps;
  }
  std::vector<Bitmap> bitmaps;
  uint32_t row = 0;
  for (const User& user : Users()) {
    while (std::ssize(bitmaps) <= user.*field) bitmaps.emplace_back(roaring_bitmap_create());
    roaring_bitmap_add(bitmaps[user.*field].get(), row++);
  }
  for (const Bitmap& bitmap : bitmaps) {
    roaring_bitmap_run_optimize(bitmap.get());
    roaring_bitmap_shrink_to_fit(bitmap.get());
  }
  return known.emplace_back(field, std::move(bitmaps)).second;
}

// A stored bitmap, or a union that `made` then owns.
const roaring_bitmap_t* RowsOf(const Term& term, Bitmap& made) {
  const std::vector<Bitmap>& bitmaps = BitmapsOf(term.field);
  if (term.values.size() == 1) return bitmaps[term.values.front()].get();
  std::vector<const roaring_bitmap_t*> parts(term.values.size());
  std::ranges::transform(term.values, parts.begin(),
                         [&](int value) { return bitmaps[value].get(); });
  made.reset(roaring_bitmap_or_many(parts.size(), parts.data()));
  return made.get();
}

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

Statement Prepare(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sqlite3_errmsg(database));
  }
  return {statement, sqlite3_finalize};
}

std::shared_ptr<sqlite3> LoadSqlite() {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  const auto run = [&](const std::string& sql) { sqlite3_step(Prepare(database, sql).get()); };
  run("PRAGMA temp_store = MEMORY");
  run("CREATE TABLE users (id INTEGER PRIMARY KEY, gender, level, city, age, spend)");
  run("BEGIN");
  const Statement insert = Prepare(database, "INSERT INTO users VALUES (?, ?, ?, ?, ?, ?)");
  for (const User& u : Users()) {
    int column = 0;
    for (const int64_t value :
         std::initializer_list<int64_t>{u.id, u.gender, u.level, u.city, u.age, u.spend}) {
      sqlite3_bind_int64(insert.get(), ++column, value);
    }
    sqlite3_step(insert.get());
    sqlite3_reset(insert.get());
  }
  run("COMMIT");
  run("CREATE INDEX by_place ON users (city, gender, level, age)");
  run("CREATE INDEX by_age ON users (age, spend)");
  run("ANALYZE");
  return {database, sqlite3_close_v2};
}

}  // namespace

uint64_t CountWithCRoaring(const std::vector<Term>& terms, bool materialize) {
  Bitmap owned;
  const roaring_bitmap_t* rows = RowsOf(terms.front(), owned);
  for (size_t i = 1; i < terms.size(); ++i) {
    Bitmap made;
    const roaring_bitmap_t* next = RowsOf(terms[i], made);
    const bool negated = terms[i].negated;
    if (i + 1 == terms.size() && !materialize) {
      return (negated ? roaring_bitmap_andnot_cardinality : roaring_bitmap_and_cardinality)(rows,
                                                                                            next);
    }
    if (owned == nullptr) {
      owned.reset((negated ? roaring_bitmap_andnot : roaring_bitmap_and)(rows, next));
      rows = owned.get();
    } else {
      (negated ? roaring_bitmap_andnot_inplace : roaring_bitmap_and_inplace)(owned.get(), next);
    }
  }
  return roaring_bitmap_get_cardinality(rows);
}

uint64_t CountWithSqlite(const std::string& where) {
  static const std::shared_ptr<sqlite3> database = LoadSqlite();
  const Statement count = Prepare(database.get(), "SELECT count(*) FROM users WHERE " + where);
  sqlite3_step(count.get());
  return sqlite3_column_int64(count.get(), 0);
}

}  // namespace rowloom::bench
