#include "format/csv_rows.h"

#include <random>

#include "support/status.h"

namespace rowloom::format {
namespace {

using Rows = std::vector<std::vector<std::string>>;

absl::StatusOr<Rows> Split(std::string_view text, char delimiter) {
  CsvRows reader(text, {.delimiter = delimiter}, {.file = "f"});
  Rows rows;
  std::string buffer;
  while (true) {
    ASSIGN_OR_RETURN(const bool has_row, reader.Next());
    if (!has_row) return rows;
    rows.emplace_back();
    for (const CsvCell& cell : reader.cells()) rows.back().emplace_back(cell.Unescaped(buffer));
  }
}

std::string RandomText(std::mt19937& random, std::string_view alphabet, size_t max_size) {
  std::string text(random() % (max_size + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(CsvRows, ReadsBackQuotedCells) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Rows rows(1 + random() % 4);
    std::string text;
    for (std::vector<std::string>& row : rows) {
      row = {"x", RandomText(random, "a \",\n\r\t", 6), RandomText(random, "a \",\n", 6)};
      for (const std::string& cell : row) {
        text += '"';
        for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
        text += &cell == &row.back() ? "\"\r\n" : "\" , ";
      }
    }
    ASSERT_EQ(test::Must(Split(text, ',')), rows) << text;
  }
}

TEST(CsvRows, QuotesInsideACellArePlain) {
  EXPECT_EQ(test::Must(Split("5\" disk,a\"\"b\n", ',')), (Rows{{"5\" disk", "a\"\"b"}}));
  EXPECT_EQ(test::Must(Split("\"Hi\" she said\t\t\"open\n", '\t')),
            (Rows{{"\"Hi\" she said", "", "\"open"}}));
}

TEST(CsvRows, CuttingAtWholeRowsChangesNothing) {
  std::mt19937 random(2);
  int cuts = 0;
  for (int round = 0; round < 50000; ++round) {
    const char delimiter = round % 2 == 0 ? ',' : '\t';
    const std::string text = RandomText(random, "aa \"\",\t\n\n", 24);
    const absl::StatusOr<Rows> whole = Split(text, delimiter);
    if (!whole.ok()) continue;
    const std::string head = text.substr(0, random() % (text.size() + 1));
    const size_t cut = CsvRows(head, {.delimiter = delimiter}, {}).WholeRows();
    Rows rows = test::Must(Split(text.substr(0, cut), delimiter));
    for (const auto& row : test::Must(Split(text.substr(cut), delimiter))) rows.push_back(row);
    ASSERT_EQ(rows, *whole) << Quoted(text) << " cut at " << cut;
    cuts += cut > 0 ? 1 : 0;
  }
  EXPECT_GT(cuts, 10000);
}

}  // namespace
}  // namespace rowloom::format
