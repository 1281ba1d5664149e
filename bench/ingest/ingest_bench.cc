// Loads of whole files, from opening a new database to closing it. Rowloom infers the type and logs
// the changes; the peers are given the type and log nothing. Outside the timed part, every peer's
// rows are compared with Rowloom's.

#include <benchmark/benchmark.h>

#include <fstream>
#include <functional>
#include <map>
#include <string>

#include "base/status.h"
#include "ingest/ingest_rows.pb.h"
#include "ingest/inputs.h"
#include "ingest/peers.h"
#include "rowloom/import.h"
#include "rowloom/view.h"

namespace rowloom::ingest_bench {
namespace {

// A step works on an input file and a folder that was empty before the first step.
using Step = std::function<absl::Status(const Path& file, const Path& folder)>;

struct Engine {
  std::string name;
  Step prepare;  // Not timed, and optional.
  Step run;
  std::function<absl::StatusOr<Digest>(const Path& folder)> digest;
  double target = 0;
};

absl::Status Import(const Path& file, const Path& folder, LoadMode mode) {
  ASSIGN_OR_RETURN(const Database database, Database::Open(folder / "rowloom"));
  return ImportFiles(database, "rows", {file}, {.load = {.mode = mode}}).status();
}

absl::Status Upsert(const Path& file, const Path& folder) {
  return Import(file, folder, LoadMode::kUpsert);
}

absl::StatusOr<DynamicTable> OpenRows(const Path& folder) {
  ASSIGN_OR_RETURN(const Database database, Database::Open(folder / "rowloom"));
  return database.OpenTable("rows");
}

absl::StatusOr<Digest> DigestOfRowloom(const Path& folder) {
  ASSIGN_OR_RETURN(const DynamicTable table, OpenRows(folder));
  Digest digest;
  RETURN_IF_ERROR(table.Scan([&](RowId, const Record& row) { digest.Add(row.message()); }));
  return digest;
}

// What a first import of the file holds.
absl::StatusOr<Digest> ExpectedDigest(const Path& file) {
  static std::map<Path, Digest> known;
  if (!known.contains(file)) {
    ASSIGN_OR_RETURN(const TempFolder folder, TempFolder::Create());
    RETURN_IF_ERROR(Upsert(file, folder.path()));
    ASSIGN_OR_RETURN(const Digest digest, DigestOfRowloom(folder.path()));
    known[file] = digest;
  }
  return known[file];
}

absl::Status Measure(benchmark::State& state, Input input, const Engine& engine) {
  ASSIGN_OR_RETURN(const Path file, FileOf(input));
  ASSIGN_OR_RETURN(const Digest expected, ExpectedDigest(file));
  ASSIGN_OR_RETURN(const TempFolder folder, TempFolder::Create());
  if (engine.prepare) RETURN_IF_ERROR(engine.prepare(file, folder.path()));
  while (state.KeepRunning()) RETURN_IF_ERROR(engine.run(file, folder.path()));
  ASSIGN_OR_RETURN(const Digest digest, engine.digest(folder.path()));
  if (digest != expected) return Internal("the rows differ from those of a first import");
  state.SetItemsProcessed(static_cast<int64_t>(digest.rows));
  if (engine.target > 0) state.counters["target"] = engine.target;
  return absl::OkStatus();
}

void Register(const std::string& name, Input input, const Engine& engine) {
  const auto measure = [input, engine](benchmark::State& state) {
    const absl::Status status = Measure(state, input, engine);
    if (!status.ok()) state.SkipWithError(status.ToString().c_str());
  };
  benchmark::RegisterBenchmark(Concat(name, "/", engine.name).c_str(), measure)
      ->Iterations(1)
      ->UseRealTime()
      ->MeasureProcessCPUTime()
      ->Unit(benchmark::kMillisecond);
}

Engine Rowloom() { return {.name = "rowloom", .run = Upsert, .digest = DigestOfRowloom}; }

template <typename Row>
absl::StatusOr<Digest> DigestOfPeer(const Path& folder) {
  return DigestOfRocksDb(folder, Row::default_instance());
}

template <typename Row>
void RegisterJson(const std::string& name, Input input) {
  const auto load = [](const Path& file, const Path& folder) {
    return LoadJsonWithProtobuf(file, Row::default_instance(), folder);
  };
  Register(name, input, Rowloom());
  Register(name, input,
           {.name = "protobuf+rocksdb", .run = load, .digest = DigestOfPeer<Row>, .target = 5});
}

// The digest of a folder's "export.jsonl".
absl::StatusOr<Digest> DigestOfExport(const Path& folder) {
  RETURN_IF_ERROR(Upsert(folder / "export.jsonl", folder / "again"));
  return DigestOfRowloom(folder / "again");
}

void RegisterCsv(const std::string& name, Input input) {
  Register(name, input, Rowloom());
  Register(name, input,
           {.name = "libcsv+rocksdb",
            .run = LoadUsersWithLibcsv,
            .digest = DigestOfPeer<User>,
            .target = 2});
  if (!HasDuckDb()) return;
  const auto digest = [](const Path& folder) -> absl::StatusOr<Digest> {
    RETURN_IF_ERROR(ExportUsersFromDuckDb(folder, folder / "export.jsonl"));
    return DigestOfExport(folder);
  };
  Register(name, input,
           {.name = "duckdb", .run = LoadUsersWithDuckDb, .digest = digest, .target = 2});
}

void RegisterDailyFile() {
  const auto load_day_before = [](const Path&, const Path& folder) -> absl::Status {
    ASSIGN_OR_RETURN(const Path file, FileOf(Input::kUsersCsv));
    return Upsert(file, folder);
  };
  const auto replace = [](const Path& file, const Path& folder) {
    return Import(file, folder, LoadMode::kReplace);
  };
  Register(
      "daily_1pct_changed", Input::kNextDayCsv,
      {.name = "rowloom", .prepare = load_day_before, .run = replace, .digest = DigestOfRowloom});
  Register("daily_1pct_changed", Input::kNextDayCsv,
           {.name = "first_load", .run = replace, .digest = DigestOfRowloom, .target = 2});
}

void RegisterExport() {
  const auto run = [](const Path&, const Path& folder) -> absl::Status {
    ASSIGN_OR_RETURN(const DynamicTable table, OpenRows(folder));
    ASSIGN_OR_RETURN(const ViewHandle view, ViewHandle::Open(table));
    std::ofstream out(folder / "export.jsonl");
    return view.Export(out).status();
  };
  Register("export_users", Input::kUsersCsv,
           {.name = "rowloom", .prepare = Upsert, .run = run, .digest = DigestOfExport});
}

[[maybe_unused]] const bool kRegistered = [] {
  RegisterJson<User>("jsonl_users", Input::kUsersJson);
  if (ArticlesFolder()) RegisterJson<Article>("jsonl_enwiki", Input::kArticles);
  RegisterCsv("csv_users", Input::kUsersCsv);
  RegisterCsv("csv_unsorted", Input::kUnsortedCsv);
  RegisterDailyFile();
  RegisterExport();
  return true;
}();

}  // namespace
}  // namespace rowloom::ingest_bench
