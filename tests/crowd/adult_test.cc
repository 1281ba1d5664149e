// Rules on real data, against SQLite: the UCI Adult census extract (Becker and Kohavi, 1996).

#include <sstream>

#include "absl/strings/str_replace.h"
#include "record/field_reader.h"
#include "rowloom/crowds.h"
#include "rowloom/import.h"
#include "rule/sqlite_oracle.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom {
namespace {

using test::Must;

// Some of the field's values as literals, and for text also patterns made from them.
void AddLiterals(std::span<const Value> values, std::vector<std::string>& literals) {
  for (const Value& value : values) {
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      literals.insert(literals.end(), 3, Concat("'", *text, "'"));
      literals.push_back(Concat("'%", text->substr(1, 2), "_%'"));
    } else {
      literals.push_back(Concat(std::get<int64_t>(value)));
    }
  }
}

TEST(Adult, RandomRulesGiveSqlitesAnswers) {
  const std::optional<Path> folder = test::DataSet("uci-adult");
  if (!folder) GTEST_SKIP() << "there is no uci-adult in ROWLOOM_DATA_DIR";
  // The file has no header, a space after each comma, and ? for a missing value.
  std::istringstream csv(
      "age,workclass,weight,education,years,marital,occupation,relationship,race,sex,gain,loss,"
      "hours,country,income\n" +
      absl::StrReplaceAll(Must(ReadFile(*folder / "adult-train.csv")),
                          {{", ?", ","}, {", ", ","}}));
  const Database database = Must(Database::InMemory());
  ASSERT_OK(ImportStream(database, "adult", csv, {.row_numbers = true}));
  const ViewHandle view = Must(ViewHandle::Open(Must(database.OpenTable("adult"))));

  std::vector<const Field*> fields = test::FieldsOf(view.type());
  std::erase_if(fields, [](const Field* field) { return field->name == "id"; });
  std::vector<test::Vocabulary> words(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) words[i].field = fields[i];
  test::SqliteOracle sqlite(words);
  record::FieldReader values(fields);
  const std::unique_ptr<FeedReader> rows = Must(view.feed()->ReadSnapshot());
  for (DocumentBatch batch; !(batch = Must(rows->Next())).empty();) {
    for (size_t row = 0; row < batch.size(); ++row) {
      sqlite.Add(batch[row].id, batch[row].wire);
      if (row % 20 != 0) continue;
      ASSERT_OK(values.Read(batch[row].wire));
      for (size_t i = 0; i < words.size(); ++i) AddLiterals(values.values(i), words[i].literals);
    }
  }

  const Crowds crowds = Must(Crowds::Open(view));
  // As the data set's own description has it.
  EXPECT_EQ(Must(crowds.Count("TRUE")), 32'561);
  EXPECT_EQ(
      Must(crowds.Count("TRUE EXCEPT workclass IS NULL OR occupation IS NULL OR country IS NULL")),
      30'162);
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    const test::RandomRule rule = test::MakeRule(random, words);
    ASSERT_EQ(Must(crowds.Select(rule.text)).ToVector(), sqlite.Select(rule.sql)) << rule.text;
  }
}

}  // namespace
}  // namespace rowloom
