// Ranking quality, on public collections with their authors' judgments.

#include <simdjson.h>

#include <cmath>
#include <fstream>

#include "rowloom/import.h"
#include "search/corpus.h"

namespace rowloom::test {
namespace {

using Judgments = std::map<RowId, double>;
using Metric = double (*)(const std::vector<Hit>&, const Judgments&);

double AveragePrecision(const std::vector<Hit>& hits, const Judgments& relevant) {
  double found = 0;
  double sum = 0;
  for (size_t i = 0; i < hits.size(); ++i) {
    if (relevant.contains(hits[i].id)) sum += ++found / (i + 1);
  }
  return sum / relevant.size();
}

double NdcgAt10(const std::vector<Hit>& hits, const Judgments& relevant) {
  std::vector<double> ideal;
  for (const auto& [id, gain] : relevant) ideal.push_back(gain);
  std::ranges::sort(ideal, std::greater());
  double actual = 0;
  double best = 0;
  for (size_t i = 0; i < 10; ++i) {
    if (i < hits.size() && relevant.contains(hits[i].id)) {
      actual += relevant.at(hits[i].id) / std::log2(i + 2);
    }
    if (i < ideal.size()) best += ideal[i] / std::log2(i + 2);
  }
  return actual / best;
}

// The mean over the collection's queries.
double Measure(const Path& collection, Analyzer analyzer, SearchRequest request, Metric metric) {
  const Database database = Must(Database::InMemory());
  Must(ImportFiles(database, "docs", {collection / "docs.jsonl"}));
  const Path folder = database.folder() / "index";
  Must(BuildIndex(*Must(OpenView(Must(database.OpenTable("docs")))).feed(), folder,
                  {.text = {"text"}, .analyzer = analyzer}));
  const Index index = Must(Index::Open(folder));

  std::ifstream lines(collection / "queries.jsonl");
  simdjson::dom::parser parser;
  double sum = 0;
  int queries = 0;
  for (std::string line; std::getline(lines, line); ++queries) {
    const simdjson::dom::element record = parser.parse(line);
    const simdjson::dom::object judged = record["relevant"];
    Judgments relevant;
    for (const auto [id, gain] : judged) relevant[std::stoll(std::string(id))] = gain;
    request.query = record["query"].get_string().value();
    sum += metric(Must(index.Search(request)).hits, relevant);
  }
  testing::Test::RecordProperty(request.plain ? "plain" : "default", Concat(sum / queries));
  return sum / queries;
}

TEST(Quality, VaswaniMeanAveragePrecision) {
  const std::optional<Path> data = DataSet("vaswani");
  if (!data) GTEST_SKIP() << "ROWLOOM_DATA_DIR has no vaswani";
  for (const bool plain : {false, true}) {
    EXPECT_GE(Measure(*data, Analyzer::kEnglish, {.top = 1000, .plain = plain}, AveragePrecision),
              0.285);
  }
}

TEST(Quality, CapRetrievalNdcg) {
  const std::optional<Path> data = DataSet("capretrieval");
  if (!data) GTEST_SKIP() << "ROWLOOM_DATA_DIR has no capretrieval";
  EXPECT_GE(Measure(*data, Analyzer::kStandard, {.plain = true}, NdcgAt10), 0.78);
}

}  // namespace
}  // namespace rowloom::test
