#include "search/workload.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "absl/strings/str_split.h"
#include "base/files.h"
#include "base/strings.h"
#include "rowloom/import.h"

namespace rowloom::bench {
namespace {

// One string field of every record of some files.
std::vector<std::string> ReadField(const std::vector<Path>& files, std::string_view field,
                                   const ImportOptions& options) {
  const Database database = Must(Database::InMemory());
  Must(ImportFiles(database, "records", files, options));
  std::vector<std::string> values;
  Must(Must(database.OpenTable("records")).Scan([&](RowId, const Record& record) {
    values.emplace_back(Must(record.Get<std::string_view>(field)).value_or(""));
  }));
  return values;
}

Workload ReadWikipedia(const Path& data, size_t documents) {
  std::vector<Path> parts;
  for (const std::string& name : Must(ListFolder(data / "enwiki"))) {
    if (name.ends_with(".gz")) parts.push_back(data / "enwiki" / name);
  }
  Workload workload;
  for (const std::string& article : ReadField(parts, "text", {})) {
    for (const absl::string_view line : absl::StrSplit(article, '\n', absl::SkipWhitespace())) {
      if (workload.texts.size() < documents) workload.texts.emplace_back(line);
    }
  }
  for (const std::string& query :
       ReadField({data / "queries/english.jsonl"}, "query", {.row_numbers = true})) {
    workload.queries.emplace_back(query.starts_with('+')   ? QueryKind::kIntersection
                                  : query.starts_with('"') ? QueryKind::kPhrase
                                                           : QueryKind::kUnion,
                                  query);
  }
  return workload;
}

Workload Generate(size_t documents) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> log_rank(0, std::log(200'000));
  const auto word = [&] { return Concat("w", static_cast<int>(std::exp(log_rank(random)))); };
  Workload workload;
  workload.texts.resize(documents);
  for (std::string& text : workload.texts) {
    for (size_t i = 1 + random() % 110; i > 0; --i) text += word() + " ";
  }
  for (int i = 0; i < 130; ++i) {
    const std::string first = word();
    const std::string second = word();
    workload.queries.emplace_back(QueryKind::kUnion, Concat(first, " ", second));
    workload.queries.emplace_back(QueryKind::kIntersection, Concat("+", first, " +", second));
    workload.queries.emplace_back(QueryKind::kPhrase, Concat("\"", first, " ", second, "\""));
  }
  return workload;
}

}  // namespace

Workload LoadWorkload(size_t documents) {
  const char* const setting = std::getenv("ROWLOOM_DATA_DIR");
  const Path data = setting == nullptr ? "" : setting;
  const bool real = setting != nullptr && Exists(data / "enwiki") && Exists(data / "queries");
  Workload workload = real ? ReadWikipedia(data, documents) : Generate(documents);
  benchmark::AddCustomContext(
      "corpus", Concat(workload.texts.size(), real ? " lines of enwiki" : " generated documents"));
  return workload;
}

}  // namespace rowloom::bench
