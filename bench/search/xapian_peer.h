// Xapian, with Rowloom's tokens, positions and stored text.

#pragma once

#include <xapian.h>

#include <cstdint>
#include <string_view>

#include "base/files.h"
#include "search/workload.h"

namespace rowloom::bench {

class XapianPeer {
 public:
  // Writes a new database in one flush, without term lists.
  static void Build(const Workload& workload, const Path& folder);

  // Compacts what Build wrote into another folder, and searches that.
  XapianPeer(const Path& built, const Path& compacted);

  // With `buckets` below 100, only documents of a lower bucket match. It is 1, 50 or 100.
  static Xapian::Query Parse(QueryKind kind, std::string_view text, int buckets);

  // The number of hits.
  uint64_t Search(const Xapian::Query& query, size_t top);
  uint64_t Count(const Xapian::Query& query);

 private:
  Xapian::Database database_;
  Xapian::Enquire ranked_;
  Xapian::Enquire unranked_;
};

}  // namespace rowloom::bench
