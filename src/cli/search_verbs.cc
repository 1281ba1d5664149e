// build and search.

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "cli/open.h"
#include "cli/output.h"
#include "cli/query_file.h"
#include "rowloom/index.h"
#include "rowloom/search.h"

namespace rowloom::cli {
namespace {

struct BuildArguments {
  ViewArguments view;
  std::string index;
  IndexOptions options;
};

Target IntoAnalyzer(Analyzer& analyzer) {
  return {[&analyzer](const std::string& word) {
    const absl::StatusOr<Analyzer> parsed = ParseAnalyzer(word);
    if (parsed.ok()) analyzer = *parsed;
    return parsed.status();
  }};
}

Target IntoShard(Shard& shard) {
  return {[&shard](std::string_view word) {
    const size_t slash = word.find('/');
    const auto index = ParseNumber<uint32_t>(word.substr(0, slash));
    const auto count = ParseNumber<uint32_t>(word.substr(slash + 1));
    if (slash == std::string_view::npos || !index.ok() || !count.ok() || *index >= *count) {
      return BadWord(word, "a shard I/N with I from 0 to N - 1, such as 0/4");
    }
    shard = {*index, *count};
    return absl::OkStatus();
  }};
}

absl::Status BuildPackage(BuildArguments args, Context& context) {
  const absl::StatusOr<ViewHandle> view = args.view.Open(context);
  if (!view.ok()) return view.status();
  absl::StatusOr<IndexReport> report;
  {
    ProgressLine progress(context.terminal());
    args.options.progress = progress.callback();
    report = BuildIndex(*view->feed(), context.Resolve(args.index), args.options);
  }
  if (!report.ok()) return report.status();
  context.PrintLine(JsonObject()
                        .Add("documents", report->documents)
                        .Add("segments", report->segments)
                        .Add("bytes", report->bytes)
                        .Add("version", report->version)
                        .Add("position", report->position.sequence)
                        .text());
  return absl::OkStatus();
}

void AddBuild(Command& program) {
  Command& verb = program.AddVerb("build", "Build a search package from a table");
  auto& args = verb.NewArguments<BuildArguments>();
  args.view.Declare(verb);
  verb.Argument("INDEX", Into(args.index), "The package's folder");
  verb.Option("--text", "FIELD,...", IntoNames(args.options.text),
              "The fields to search; other scalar fields become filterable",
              Command::Need::kRequired);
  verb.Option("--analyzer", "NAME", IntoAnalyzer(args.options.analyzer),
              "standard (default: any language, no stemming) or english (stems)");
  verb.Option("--threads", "N", Into(args.options.threads, 1), "Default: one for each core");
  verb.Option("--shard", "I/N", IntoShard(args.options.shard),
              "Index only part I of N, counting from 0");
  verb.Footer("The new package replaces the folder's current one in one atomic step.");
  verb.Run([&args](Context& context) { return BuildPackage(args, context); });
}

struct SearchArguments {
  std::string index;
  std::optional<std::string> query;
  std::optional<std::string> queries;
  DatabaseArguments database;
  SearchRequest request;
  bool count = false;
  int repeat = 1;
};

// The package, or with --db the package and every change to its view since.
absl::StatusOr<Index> OpenIndex(const SearchArguments& args, const Context& context) {
  absl::StatusOr<Index> package = Index::Open(context.Resolve(args.index));
  if (!package.ok() || args.database.folder.empty()) return package;
  const FeedSource& source = package->info().source;
  const absl::StatusOr<DynamicTable> table =
      TableArguments{args.database, source.table}.Open(context);
  if (!table.ok()) return table.status();
  const absl::StatusOr<ViewHandle> view =
      ViewHandle::Open(*table, {.columns = source.columns, .filter = source.filter});
  if (!view.ok()) return view.status();
  return LiveIndex::Open(context.Resolve(args.index), view->feed(), {.background = false});
}

JsonObject HitJson(const Hit& hit) {
  std::array<char, 32> digits;  // A float's shortest spelling, where a double's would add noise.
  char* const end = std::to_chars(digits.begin(), digits.end(), hit.score).ptr;
  return JsonObject().Add("id", hit.id).AddJson("score", {digits.data(), end});
}

absl::Status Answer(const Index& index, const SearchArguments& args, std::string_view query,
                    Context& context) {
  SearchRequest request = args.request;
  request.query = query;
  absl::StatusOr<uint64_t> count;
  absl::StatusOr<SearchResult> result;
  const absl::StatusOr<double> micros = MedianMicros(args.repeat, [&] {
    return args.count ? (count = index.Count(request)).status()
                      : (result = index.Search(request)).status();
  });
  if (!micros.ok()) return micros.status();
  JsonObject answer;
  if (args.count) {
    answer.Add("count", *count);
  } else {
    std::vector<JsonObject> hits;
    hits.reserve(result->hits.size());
    for (const Hit& hit : result->hits) hits.push_back(HitJson(hit));
    answer.Add("hits", hits);
  }
  context.PrintLine(answer.Add("micros", *micros).text());
  return context.Flush();
}

absl::Status SearchIndex(const SearchArguments& args, Context& context) {
  if (!args.query && !args.queries) {
    return absl::InvalidArgumentError("give a QUERY, or --queries FILE");
  }
  const absl::StatusOr<Index> index = OpenIndex(args, context);
  if (!index.ok()) return index.status();
  const auto answer = [&](std::string_view query) { return Answer(*index, args, query, context); };
  return args.query ? answer(*args.query) : ForEachQuery(context.terminal(), *args.queries, answer);
}

void AddSearch(Command& program) {
  Command& verb = program.AddVerb("search", "Search a package");
  auto& args = verb.NewArguments<SearchArguments>();
  verb.Argument("INDEX", Into(args.index), "The package's folder");
  verb.Argument("QUERY", Into(args.query), R"(a b, +a, -a, "a b", "a b"~2, title:a^2, pre*)",
                Command::Need::kOptional);
  verb.Option("--queries", "FILE", Into(args.queries),
              "Answer the \"query\" key of each JSON line; - is standard input");
  verb.Exclude("--queries", "QUERY");
  verb.Option("--db", "DB", IntoName(args.database.folder),
              "First catch up with the table in this database");
  args.database.DeclareOptions(verb);
  verb.Option("--top", "K", Into(args.request.top), "The number of hits; default 10");
  verb.Option("--filter", "RULE", Into(args.request.filter), "A SQL WHERE clause that hits match");
  verb.Option("--match", "any|all",
              OneOf(args.request.match, {{"any", Match::kAny}, {"all", Match::kAll}}),
              "How many of the words a hit needs; default any");
  verb.Flag("--plain", args.request.plain, "Read any text, with no operators, and rank for recall");
  verb.Flag("--count", args.count, "Print the number of matches, and no hits");
  verb.Option("--repeat", "N", Into(args.repeat, 1), "Report the median time of N evaluations");
  verb.Run([&args](Context& context) { return SearchIndex(args, context); });
}

}  // namespace

void AddSearchVerbs(Command& program) {
  AddBuild(program);
  AddSearch(program);
}

}  // namespace rowloom::cli
