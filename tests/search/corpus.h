// A table to search, and random rows and requests for it.

#pragma once

#include <map>
#include <ostream>
#include <random>
#include <string>

#include "rowloom/database.h"
#include "rowloom/load.h"
#include "rowloom/search.h"
#include "rowloom/view.h"
#include "search/oracle.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom {

inline void PrintTo(const Hit& hit, std::ostream* out) { *out << hit.id << ":" << hit.score; }

namespace test {

// Words follow a steep distribution, so that lists are dense, sparse and short, and scores tie.
class RandomCorpus {
 public:
  explicit RandomCorpus(uint64_t seed) : random_(seed) {}

  struct Request {
    SearchRequest request;
    VideoFilter filter;
  };

  size_t Below(size_t limit) { return random_() % limit; }
  bool OneIn(size_t n) { return Below(n) == 0; }

  Video Texts();  // For the column "fs".
  Video Stats();  // For the column "stats".
  Request NextRequest();

 private:
  std::string Word();
  std::string Text(size_t words);
  std::string Clause();

  std::mt19937_64 random_;
};

// The table "videos", and a folder for its packages.
class Site {
 public:
  Site() : Site(Must(Database::InMemory())) {}
  explicit Site(Database opened);

  Path path(const std::string& name = "index") const { return folder_.path() / name; }
  std::shared_ptr<const Feed> feed(const ViewOptions& options = {}) const {
    return Must(OpenView(videos, options)).feed();
  }
  std::map<RowId, Video> Rows(const ViewOptions& options = {}) const;

  static void Load(const Column<Video>& column, const std::map<RowId, Video>& rows,
                   const LoadOptions& options = {});
  // Loads this many random rows, with ids on both sides of 0.
  void Fill(RandomCorpus& corpus, int rows) const;
  // Searches the Oracle's text fields.
  Index Build(IndexOptions options = {}, const std::string& name = "index",
              const ViewOptions& view = {}) const;

  Database database;
  Table<Video> videos;
  Column<Video> fs;
  Column<Video> stats;

 private:
  TempFolder folder_ = NewTempFolder();
};

// Expects the same ids, order, scores and count.
void ExpectAnswersAs(const Oracle& oracle, const Index& index,
                     const RandomCorpus::Request& request);

std::string Describe(const SearchRequest& request);

}  // namespace test
}  // namespace rowloom
