// The main job on Debian's package catalogue: rows in, live search and crowds out.
//
//   apt-cache dumpavail | rowloom_demo NEW_FOLDER
//
// Each of Rowloom's calls returns an absl::StatusOr. Here value() turns an error into an exception
// that ends the program; a service would check it.

#include <chrono>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "catalogue.h"
#include "rowloom/crowds.h"
#include "rowloom/database.h"
#include "rowloom/loader.h"
#include "rowloom/search.h"
#include "rowloom/view.h"

namespace demo {
namespace {

using rowloom::Position;
using rowloom::RowId;

constexpr char kQuery[] = "chess engine";
constexpr char kFilter[] = "section = 'games' AND size < 1000000";
constexpr char kRule[] = "section = 'games' AND size < 1000000 AND tags = 'game::board'";

// Runs `work`, prints what it was and how long it took, and returns its result.
template <typename Work>
auto Timed(const std::string& what, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  const bool brief = took.count() < 1000;
  absl::PrintF("%8.1f %s  %s\n", took.count() / (brief ? 1 : 1000), brief ? "µs" : "ms", what);
  return result;
}

void Heading(const std::string& text) { absl::PrintF("\n%s\n", text); }

void Detail(const std::string& text) { absl::PrintF("%15s%s\n", "", text); }

rowloom::Table<Package> LoadRows(const std::filesystem::path& folder) {
  Heading("1. Load the rows");
  const auto catalogue = Timed("read the catalogue", [] { return ReadCatalogue(std::cin); });
  if (catalogue.empty()) throw std::runtime_error("the catalogue on standard input is empty");

  auto packages = Timed("create a database and a table", [&] {
    return rowloom::Database::Open(folder).value().OpenTable<Package>("packages").value();
  });
  const rowloom::LoadReport report = Timed("load it as one commit", [&] {
    auto loader = rowloom::BeginLoad(packages.column("main").value()).value();
    for (const Package& package : catalogue) {
      const absl::Status added = loader.Add(package.id(), package);
      if (!added.ok()) throw std::runtime_error(added.ToString());
    }
    return loader.Commit().value();
  });
  Detail(absl::StrFormat("%d rows", report.added));
  return packages;
}

rowloom::LiveIndex BuildLiveIndex(const rowloom::View<Package>& view,
                                  const std::filesystem::path& folder) {
  Heading("2. Build the search index");
  const rowloom::IndexOptions options{.text = {"name", "description"},
                                      .analyzer = rowloom::Analyzer::kEnglish};
  const rowloom::IndexReport report = Timed("index names and descriptions", [&] {
    return rowloom::BuildIndex(*view.feed(), folder, options).value();
  });
  Detail(absl::StrFormat("%d documents in %.1f MB", report.documents, report.bytes / 1e6));
  return Timed("open it to follow the table",
               [&] { return rowloom::LiveIndex::Open(folder, view.feed()).value(); });
}

// Prints the best hits once the index shows position `at`, and returns them.
std::vector<Package> Search(const rowloom::LiveIndex& index, const rowloom::View<Package>& view,
                            Position at) {
  const rowloom::SearchResult result =
      Timed(absl::StrFormat("search \"%s\" where %s", kQuery, kFilter), [&] {
        return index.Search({.query = kQuery, .filter = kFilter, .top = 5, .at_least = at}).value();
      });
  std::vector<Package> hits;
  for (const rowloom::Hit& hit : result.hits) {
    const Package& row = hits.emplace_back(view.Get(hit.id).value());
    Detail(absl::StrFormat("%5.2f  %-18s %s", hit.score, row.name(), row.description()));
  }
  return hits;
}

void SearchAndWrite(const rowloom::Table<Package>& packages, const rowloom::View<Package>& view,
                    const rowloom::LiveIndex& index) {
  Heading("3. Search with a filter");
  const std::vector<Package> hits = Search(index, view, packages.database().position());
  if (hits.empty()) throw std::runtime_error("this catalogue has no chess in its games section");

  Heading("4. Change a row, and the search follows");
  const Package& last = hits.back();
  const Position changed = Timed("describe " + last.name() + " anew, synced to disk", [&] {
    const auto describe = [](Package& row) { row.set_description("chess engine of engines"); };
    return packages.column("main").value().Update(last.id(), describe).value();
  });
  Search(index, view, changed);

  Heading("5. Delete a row, and the search follows");
  const Package& first = hits.front();
  const Position deleted = Timed("delete " + first.name() + ", synced to disk",
                                 [&] { return packages.Delete(first.id()).value(); });
  Search(index, view, deleted);
}

void SelectAndCheck(const rowloom::View<Package>& view) {
  Heading("6. Select a crowd");
  Detail(kRule);
  const rowloom::Crowds crowds = rowloom::Crowds::Open(view).value();
  const auto select = [&] { return crowds.Select(kRule).value(); };
  Timed("select it, making tags of its three fields", select);
  const rowloom::IdSet members = Timed("select it again", select);
  Detail(absl::StrFormat("%d packages", members.size()));
  if (members.empty()) throw std::runtime_error("this catalogue has no tagged board games");
  Timed("save it as small_board_games",
        [&] { return crowds.Save("small_board_games", kRule).value(); });

  Heading("7. Check membership, as any other process could");
  const rowloom::Condition condition = Timed("compile \"small_board_games == 1\"", [&] {
    const auto membership = rowloom::Membership::Open(crowds.published_folder()).value();
    return membership.Compile("small_board_games == 1").value();
  });
  const RowId member = members.ToVector().front();
  const RowId other = crowds.Select("section = 'libs'").value().ToVector().at(0);
  for (const RowId id : {member, other}) {
    const bool matches = Timed("is " + view.Get(id).value().name() + " a member?",
                               [&] { return condition.Matches(id).value(); });
    Detail(matches ? "yes" : "no");
  }
}

void Run(const std::filesystem::path& folder) {
  const rowloom::Table<Package> packages = LoadRows(folder / "packages.db");
  const rowloom::View<Package> view = rowloom::OpenView(packages).value();
  SearchAndWrite(packages, view, BuildLiveIndex(view, folder / "packages.idx"));
  SelectAndCheck(view);
  absl::PrintF("\nThe database and the index are in %s\n", folder.string());
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
  if (argc != 2 || std::filesystem::exists(argv[1])) {
    std::cerr << "usage: apt-cache dumpavail | rowloom_demo NEW_FOLDER\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  try {
    demo::Run(argv[1]);
    return 0;
  } catch (const absl::BadStatusOrAccess& error) {
    std::cerr << "rowloom_demo: " << error.status() << "\n";
  } catch (const std::exception& error) {
    std::cerr << "rowloom_demo: " << error.what() << "\n";
  }
  return 1;
}
