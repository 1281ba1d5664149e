// The slow, obvious twin of an index: it reads every document for every query. It shares only the
// tokenizer and the query parser with the real one.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rowloom/search.h"
#include "support/test_rows.pb.h"

namespace rowloom::test {

using VideoFilter = std::function<bool(const Video&)>;

class Oracle {
 public:
  static inline const std::vector<std::string> kTextFields = {"title", "uname", "labels"};

  struct Token {
    std::string term;
    int position;
    bool joined;
  };

  Oracle(const std::map<RowId, Video>& videos, Analyzer analyzer);

  // Every match, best first. `filter` stands for the request's.
  std::vector<Hit> Rank(const SearchRequest& request, const VideoFilter& filter) const;

 private:
  struct Document {
    RowId id;
    Video video;
    std::vector<std::vector<Token>> fields;
  };

  Analyzer analyzer_;
  std::vector<Document> documents_;
};

}  // namespace rowloom::test
