#include "rowloom/id_set.h"

#include <algorithm>
#include <array>

#include "bitmap/id_dictionary.h"
#include "bitmap/kernels.h"

namespace rowloom {
namespace {

using bitmap::Bitset;
using bitmap::IdDictionary;
using bitmap::Members;

enum class Operation { kIntersection, kDifference, kUnion };

IdSet Combine(Operation operation, const Members& a, const Members& b, IdDictionary dictionary) {
  Bitset result = dictionary.Translate(a.ordinals, a.dictionary);
  const Bitset other = dictionary.Translate(b.ordinals, b.dictionary);
  const std::array<bitmap::Operand, 2> formula = {{
      {.bits = bitmap::BytesOf(result.words().data()),
       .ends_clause = operation != Operation::kUnion},
      {.bits = bitmap::BytesOf(other.words().data()),
       .negated = operation == Operation::kDifference},
  }};
  const uint64_t size = bitmap::Intersect(formula, result.words().size(), result.words().data());
  return IdSet(std::make_shared<Members>(Members{std::move(dictionary), std::move(result), size}));
}

}  // namespace

IdSet::IdSet() : members_(std::make_shared<Members>()) {}

absl::StatusOr<IdSet> IdSet::Of(std::vector<RowId> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  ASSIGN_OR_RETURN(IdDictionary dictionary, IdDictionary().Extended(ids));
  return IdSet(std::make_shared<Members>(
      Members{std::move(dictionary), Bitset(ids.size(), true), ids.size()}));
}

uint64_t IdSet::size() const { return members_->size; }

bool IdSet::Contains(RowId id) const {
  return members_->ordinals.Test(members_->dictionary.Find(id));
}

std::vector<RowId> IdSet::ToVector() const {
  std::vector<RowId> ids;
  ids.reserve(size());
  members_->ordinals.ForEach(
      [&](uint32_t ordinal) { ids.push_back(members_->dictionary.id(ordinal)); });
  // A table's first ids enter its dictionary in order, so only later arrivals need sorting.
  const auto unsorted = std::ranges::is_sorted_until(ids);
  if (unsorted == ids.end()) return ids;
  std::sort(unsorted, ids.end());
  std::vector<RowId> merged(ids.size());
  std::merge(ids.begin(), unsorted, unsorted, ids.end(), merged.begin());
  return merged;
}

IdSet IdSet::Intersection(const IdSet& other) const {
  if (other.size() > size()) return other.Intersection(*this);
  return Combine(Operation::kIntersection, *members_, *other.members_, members_->dictionary);
}

IdSet IdSet::Difference(const IdSet& other) const {
  return Combine(Operation::kDifference, *members_, *other.members_, members_->dictionary);
}

absl::StatusOr<IdSet> IdSet::Union(const IdSet& other) const {
  ASSIGN_OR_RETURN(IdDictionary both, members_->dictionary.Including(other.members_->dictionary));
  return Combine(Operation::kUnion, *members_, *other.members_, std::move(both));
}

}  // namespace rowloom
