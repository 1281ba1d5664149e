#include "tag/sample_table.h"

#include <google/protobuf/message.h>

#include "rule/random_rules.h"
#include "rule/row_filter.h"
#include "store/bulk_load.h"
#include "support/status.h"

namespace rowloom::test {
namespace {

RowId RandomId(std::mt19937_64& random) {
  const RowId number = static_cast<RowId>(random() % 1500) - 200;
  return random() % 3 == 0 ? number << 32 : number;
}

}  // namespace

SampleTable::SampleTable(const Database& database, std::string_view name)
    : table_(Must(database.OpenTable(name, SampleType()))) {}

ViewHandle SampleTable::view(const ViewOptions& options) const {
  return Must(ViewHandle::Open(table_, options));
}

void SampleTable::PutWire(RowId id, const std::string& wire) {
  Record row = table_.NewRow();
  ASSERT_TRUE(row.message().ParseFromString(wire));
  ASSERT_OK(table_.Put(id, row));
  rows_[id] = wire;
}

void SampleTable::Put(RowId id, int64_t small) {
  Record row = table_.NewRow();
  ASSERT_OK(row.Set("small", small));
  PutWire(id, row.message().SerializeAsString());
}

void SampleTable::ChangeAtRandom(std::mt19937_64& random) {
  if (random() % 12 == 0) return Load(random);
  for (size_t n = 1 + random() % 12; n > 0; --n) {
    const RowId id = RandomId(random);
    if (random() % 3 == 0) {
      ASSERT_OK(table_.Delete(id));
      rows_.erase(id);
    } else {
      PutWire(id, RandomRow(random));
    }
  }
}

void SampleTable::Load(std::mt19937_64& random) {
  store::BulkLoad load = Must(store::BulkLoad::Begin(table_.database(), table_.name(), "main",
                                                     {.mode = LoadMode::kReplace, .force = true}));
  // Most rows stay as they are, so that the load changes a few of them or very many.
  std::erase_if(rows_, [&](const auto&) { return random() % 30 == 0; });
  for (size_t n = random() % 2 == 0 ? 20 : 900; n > 0; --n) {
    const RowId id = RandomId(random);
    rows_[id] = RandomRow(random);
  }
  for (const auto& [id, wire] : rows_) ASSERT_OK(load.Add(id, wire));
  const store::LoadSchema schema = *load.existing();
  ASSERT_OK(std::move(load).Commit(schema));
}

std::vector<RowId> SampleTable::Matching(const std::string& rule) const {
  rule::RowFilter filter = Must(rule::RowFilter::Compile(rule, FieldsOf(SampleType())));
  std::vector<RowId> ids;
  for (const auto& [id, wire] : rows_) {
    if (Must(filter.Matches(wire))) ids.push_back(id);
  }
  return ids;
}

}  // namespace rowloom::test
