#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "rowloom/position.h"

namespace rowloom::store {

// Gathers ids in any order. Its memory grows with the distinct ones, however often a row repeats.
class IdCollector {
 public:
  void Add(RowId id) {
    ids_.push_back(id);
    if (ids_.size() > 2 * distinct_ + kSlack) RemoveRepeats();
  }

  // Ascending and distinct.
  std::vector<RowId> Take() && {
    RemoveRepeats();
    return std::move(ids_);
  }

 private:
  static constexpr size_t kSlack = 4096;

  void RemoveRepeats() {
    if (!std::ranges::is_sorted(ids_)) std::ranges::sort(ids_);
    ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
    distinct_ = ids_.size();
  }

  std::vector<RowId> ids_;
  size_t distinct_ = 0;
};

// Ascending.
inline std::vector<RowId> Distinct(std::span<const RowId> ids) {
  IdCollector distinct;
  for (const RowId id : ids) distinct.Add(id);
  return std::move(distinct).Take();
}

}  // namespace rowloom::store
