#include "rule/sqlite_oracle.h"

#include <sqlite3.h>

#include <stdexcept>

#include "base/strings.h"

namespace rowloom::test {
namespace {

std::vector<const Field*> FieldsIn(const std::vector<Vocabulary>& words) {
  std::vector<const Field*> fields(words.size());
  for (size_t i = 0; i < words.size(); ++i) fields[i] = words[i].field;
  return fields;
}

// SQLite itself turns NaN into NULL.
void Bind(sqlite3_stmt* statement, int index, const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    sqlite3_bind_text(statement, index, text->empty() ? "" : text->data(),
                      static_cast<int>(text->size()), nullptr);
  } else if (const auto* real = std::get_if<double>(&value)) {
    sqlite3_bind_double(statement, index, *real);
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    sqlite3_bind_int(statement, index, *flag ? 1 : 0);
  } else {
    sqlite3_bind_int64(statement, index, std::get<int64_t>(value));
  }
}

}  // namespace

SqliteOracle::SqliteOracle(const std::vector<Vocabulary>& words) : reader_(FieldsIn(words)) {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  database_.reset(database, sqlite3_close);
  std::string columns;
  for (const Vocabulary& word : words) columns += ", " + word.field->name;
  Run("CREATE TABLE t (id INTEGER PRIMARY KEY" + columns + ")");
  Run("PRAGMA case_sensitive_like = ON");
}

void SqliteOracle::Add(RowId id, std::string_view wire) {
  if (!reader_.Read(wire).ok()) throw std::runtime_error("a row is malformed");
  std::string sql = Concat("INSERT INTO t VALUES (", id);
  std::vector<Value> values;
  for (size_t i = 0; i < reader_.size(); ++i) {
    std::string marks;
    for (const Value& value : reader_.values(i)) {
      marks += marks.empty() ? "?" : ", ?";
      values.push_back(value);
    }
    const char* function = reader_.field(i).repeated ? "json_array" : "";
    sql += marks.empty() ? ", NULL" : Concat(", ", function, "(", marks, ")");
  }
  Run(sql + ")", values);
}

std::vector<RowId> SqliteOracle::Select(const std::string& where) {
  return Run("SELECT id FROM t WHERE " + where + " ORDER BY id");
}

std::vector<RowId> SqliteOracle::Run(const std::string& sql, const std::vector<Value>& values) {
  sqlite3_stmt* statement = nullptr;
  std::vector<RowId> ids;
  if (sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr) == SQLITE_OK) {
    for (size_t i = 0; i < values.size(); ++i) Bind(statement, static_cast<int>(i + 1), values[i]);
    while (sqlite3_step(statement) == SQLITE_ROW) ids.push_back(sqlite3_column_int64(statement, 0));
    if (sqlite3_finalize(statement) == SQLITE_OK) return ids;
  }
  throw std::runtime_error(Concat(sqlite3_errmsg(database_.get()), " in ", sql));
}

}  // namespace rowloom::test
