// Building and searching, beside Xapian. An iteration of a query case answers every query of its
// kind once. Xapian's queries are parsed beforehand, and Rowloom's inside the timed part.

#include <benchmark/benchmark.h>

#include <optional>
#include <random>

#include "base/strings.h"
#include "rowloom/database.h"
#include "rowloom/loader.h"
#include "rowloom/search.h"
#include "rowloom/view.h"
#include "search/workload.h"
#include "search/xapian_peer.h"

namespace rowloom::bench {
namespace {

constexpr size_t kDocuments = 100'000;  // More would keep Xapian building for minutes.
constexpr double kTarget = 2;
constexpr double kSecondsPerCase = 0.15;

constexpr std::string_view kProto =
    R"(syntax = "proto3"; message Line { string text = 1; int32 bucket = 2; })";

// A table of the workload's documents, and its package.
class Lines {
 public:
  Lines(const Workload& workload, const Path& folder)
      : workload_(workload),
        package_(folder / "index"),
        table_(Must(Must(Database::Open(folder / "db",
                                        {.durability = Durability::kMayLoseWritesOnPowerLoss}))
                        .OpenTable("lines", Must(RecordType::FromProto(kProto, "Line"))))),
        feed_(Must(OpenView(table_)).feed()) {
    Loader<Record> loader = Must(BeginLoad(Must(table_.column("main"))));
    for (size_t i = 0; i < workload.texts.size(); ++i) Must(loader.Add(i + 1, Row(i)));
    Must(loader.Commit());
    Build(0);
  }

  IndexReport Build(int threads) const {
    return Must(BuildIndex(*feed_, package_, {.text = {"text"}, .threads = threads}));
  }
  Index Open() const { return Must(Index::Open(package_)); }
  LiveIndex Follow() const { return Must(LiveIndex::Open(package_, feed_, {.background = false})); }

  // Gives some random rows the text of others.
  void Rewrite(int rows) {
    const size_t size = workload_.texts.size();
    for (int i = 0; i < rows; ++i) {
      const RowId id = 1 + random_() % size;
      Must(table_.Put(id, Row(random_() % size)));
    }
  }

 private:
  Record Row(size_t i) const {
    Record row = table_.NewRow();
    Must(row.Set("text", std::string_view(workload_.texts[i])));
    Must(row.Set("bucket", int64_t{Workload::BucketOf(i)}));
    return row;
  }

  const Workload& workload_;
  Path package_;
  DynamicTable table_;
  std::shared_ptr<const Feed> feed_;
  std::mt19937 random_{1};
};

// What the cases share. Xapian's part is made when one first needs it.
struct Fixture {
  static Fixture& Get() {
    static Fixture fixture;
    return fixture;
  }

  void BuildXapian() const { XapianPeer::Build(workload, folder.path() / "xapian"); }
  XapianPeer& xapian() {
    if (!Exists(folder.path() / "xapian")) BuildXapian();
    if (!peer) peer.emplace(folder.path() / "xapian", folder.path() / "compacted");
    return *peer;
  }

  Workload workload = LoadWorkload(kDocuments);
  TempFolder folder = Must(TempFolder::Create());
  Lines lines{workload, folder.path() / "fixed"};
  std::optional<XapianPeer> peer;
};

struct QueryCase {
  const char* name;
  QueryKind kind;
  size_t top = 0;     // 0 to count.
  int buckets = 100;  // The percentage of documents that pass the filter.
};

SearchRequest RequestFor(const QueryCase& query_case, const std::string& query) {
  return {.query = query,
          .filter = query_case.buckets == 100 ? "" : Concat("bucket < ", query_case.buckets),
          .top = query_case.top};
}

uint64_t Answer(const Index& index, const SearchRequest& request) {
  return request.top == 0 ? Must(index.Count(request)) : Must(index.Search(request)).hits.size();
}

void TimeQueries(benchmark::State& state, const Index& index, const QueryCase& query_case) {
  std::vector<SearchRequest> requests;
  for (const auto& [kind, query] : Fixture::Get().workload.queries) {
    if (kind == query_case.kind) requests.push_back(RequestFor(query_case, query));
  }
  for (const SearchRequest& request : requests) Answer(index, request);  // Checks the bytes.
  for ([[maybe_unused]] const auto iteration : state) {
    for (const SearchRequest& request : requests) benchmark::DoNotOptimize(Answer(index, request));
  }
  state.SetItemsProcessed(state.iterations() * requests.size());
}

void QueryRowloom(benchmark::State& state, const QueryCase& query_case) {
  TimeQueries(state, Fixture::Get().lines.Open(), query_case);
}

// Xapian weighs terms by another formula, so the two must agree on matches and not on their order.
void QueryXapian(benchmark::State& state, const QueryCase& query_case) {
  XapianPeer& xapian = Fixture::Get().xapian();
  const Index index = Fixture::Get().lines.Open();
  const auto answer = [&](const Xapian::Query& query) {
    return query_case.top == 0 ? xapian.Count(query) : xapian.Search(query, query_case.top);
  };
  std::vector<Xapian::Query> queries;
  for (const auto& [kind, text] : Fixture::Get().workload.queries) {
    if (kind != query_case.kind) continue;
    const Xapian::Query& query =
        queries.emplace_back(XapianPeer::Parse(kind, text, query_case.buckets));
    const SearchRequest request = RequestFor(query_case, text);
    if (xapian.Count(query) != Must(index.Count(request)) ||
        answer(query) != Answer(index, request)) {
      return state.SkipWithError(Concat("the engines disagree on ", text).c_str());
    }
  }
  for ([[maybe_unused]] const auto iteration : state) {
    for (const Xapian::Query& query : queries) benchmark::DoNotOptimize(answer(query));
  }
  state.SetItemsProcessed(state.iterations() * queries.size());
  state.counters["target"] = kTarget;
}

void BuildRowloom(benchmark::State& state, int threads) {
  const Lines& lines = Fixture::Get().lines;
  for ([[maybe_unused]] const auto iteration : state)
    state.counters["bytes"] = lines.Build(threads).bytes;
}

void BuildXapian(benchmark::State& state) {
  const Fixture& fixture = Fixture::Get();
  for ([[maybe_unused]] const auto iteration : state) fixture.BuildXapian();
  state.counters["target"] = kTarget;
}

// Writes 100 rows, and makes them searchable.
void UpdateLive(benchmark::State& state) {
  const TempFolder folder = Must(TempFolder::Create());
  Lines lines(Fixture::Get().workload, folder.path());
  const LiveIndex live = lines.Follow();
  for ([[maybe_unused]] const auto iteration : state) {
    lines.Rewrite(100);
    Must(live.CatchUp());
  }
}

// After 5% of the rows were rewritten, over 50 rounds.
void QueryLive(benchmark::State& state, const QueryCase& query_case) {
  static const TempFolder folder = Must(TempFolder::Create());
  static const LiveIndex live = [] {
    Lines lines(Fixture::Get().workload, folder.path());
    LiveIndex following = lines.Follow();
    for (int round = 0; round < 50; ++round) {
      lines.Rewrite(kDocuments / 1000);
      Must(following.CatchUp());
    }
    return following;
  }();
  TimeQueries(state, live, query_case);
}

template <typename Function, typename... Arguments>
auto* Register(const std::string& name, Function function, const Arguments&... arguments) {
  return benchmark::RegisterBenchmark(name.c_str(), function, arguments...)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool kRegistered = [] {
  Register("build/rowloom", BuildRowloom, 1)->Iterations(1);
  Register("build/xapian", BuildXapian)->Iterations(1);
  Register("build_two_threads/rowloom", BuildRowloom, 2)->Iterations(1);
  const std::vector<QueryCase> cases = {
      {"top10_union", QueryKind::kUnion, 10},
      {"top10_intersection", QueryKind::kIntersection, 10},
      {"top10_phrase", QueryKind::kPhrase, 10},
      {"count_union", QueryKind::kUnion},
      {"count_intersection", QueryKind::kIntersection},
      {"count_phrase", QueryKind::kPhrase},
      {"top100_union", QueryKind::kUnion, 100},
      {"top10_union_filter_1_percent", QueryKind::kUnion, 10, 1},
      {"top10_union_filter_50_percent", QueryKind::kUnion, 10, 50},
  };
  for (const QueryCase& each : cases) {
    Register(Concat(each.name, "/rowloom"), QueryRowloom, each)->MinTime(kSecondsPerCase);
    Register(Concat(each.name, "/xapian"), QueryXapian, each)->MinTime(kSecondsPerCase);
  }
  Register("live_update_100_rows/rowloom", UpdateLive)->Iterations(500);
  for (const QueryCase& each : std::span(cases).first(3)) {
    Register(Concat("live_", each.name, "/rowloom"), QueryLive, each)->MinTime(kSecondsPerCase);
  }
  return true;
}();

}  // namespace
}  // namespace rowloom::bench
