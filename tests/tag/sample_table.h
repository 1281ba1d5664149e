#pragma once

#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "rowloom/database.h"
#include "rowloom/view.h"

namespace rowloom::test {

// A table of SampleType(), beside a map of what it should hold.
class SampleTable {
 public:
  explicit SampleTable(const Database& database, std::string_view name = "samples");

  const DynamicTable& table() const { return table_; }
  ViewHandle view(const ViewOptions& options = {}) const;

  void Put(RowId id, int64_t small);
  // Some writes, some deletes, or a bulk load. Ids are dense, negative or above 2^32.
  void ChangeAtRandom(std::mt19937_64& random);

  // The one-row evaluator's answer over the map, ascending.
  std::vector<RowId> Matching(const std::string& rule) const;

 private:
  void PutWire(RowId id, const std::string& wire);
  void Load(std::mt19937_64& random);

  DynamicTable table_;
  std::map<RowId, std::string> rows_;
};

}  // namespace rowloom::test
