#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/position.h"

namespace rowloom {

namespace bitmap {
struct Members;
}  // namespace bitmap

// An immutable set of row ids. A cheap, thread-safe value that outlives whatever made it.
//
// It is a bit for each entry of an id dictionary, so scattered 64-bit ids cost no more to combine
// than consecutive ones. Sets that were selected from one table share that table's dictionary.
class IdSet {
 public:
  IdSet();  // Empty.
  // For Rowloom's own use.
  explicit IdSet(std::shared_ptr<const bitmap::Members> members) : members_(std::move(members)) {}

  // The ids may repeat and come in any order. ResourceExhausted beyond 4 billion of them.
  static absl::StatusOr<IdSet> Of(std::vector<RowId> ids);

  uint64_t size() const;
  bool empty() const { return size() == 0; }
  bool Contains(RowId id) const;
  // Ascending, so negative ids come first.
  std::vector<RowId> ToVector() const;

  IdSet Intersection(const IdSet& other) const;
  IdSet Difference(const IdSet& other) const;
  // Fails as Of does.
  absl::StatusOr<IdSet> Union(const IdSet& other) const;

 private:
  std::shared_ptr<const bitmap::Members> members_;
};

}  // namespace rowloom
