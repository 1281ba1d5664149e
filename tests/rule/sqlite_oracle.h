#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "record/field_reader.h"
#include "rowloom/position.h"
#include "rule/random_rules.h"

struct sqlite3;

namespace rowloom::test {

// Rows in SQLite, whose answers define those of rules.
class SqliteOracle {
 public:
  // A column for each of these fields.
  explicit SqliteOracle(const std::vector<Vocabulary>& words);

  void Add(RowId id, std::string_view wire);
  // Ascending.
  std::vector<RowId> Select(const std::string& where);

 private:
  // Binds the values in turn, and returns the first column of the result.
  std::vector<RowId> Run(const std::string& sql, const std::vector<Value>& values = {});

  std::shared_ptr<sqlite3> database_;
  record::FieldReader reader_;
};

}  // namespace rowloom::test
