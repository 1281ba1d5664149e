#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "rowloom/position.h"
#include "search/bm25.h"

namespace rowloom::search {

// The best documents so far, over all the parts of an index.
class TopHits {
 public:
  struct Entry {
    Points points;
    RowId id;

    // Better is less.
    friend bool operator<(const Entry& a, const Entry& b) {
      return a.points != b.points ? a.points > b.points : a.id < b.id;
    }
  };

  // With no capacity, only Take may be called.
  explicit TopHits(size_t capacity) : capacity_(capacity) {
    heap_.reserve(std::min<size_t>(capacity, 1024));
  }

  // A document with fewer points cannot enter. One with just as many needs a low id.
  Points threshold() const { return threshold_; }
  bool Admits(const Entry& entry) const {
    return heap_.size() < capacity_ || entry < heap_.front();
  }

  // The entry must be admitted.
  void Add(const Entry& entry) {
    if (heap_.size() == capacity_) {
      ReplaceWorst(entry);
    } else {
      heap_.push_back(entry);
      if (heap_.size() < capacity_) return;
      std::make_heap(heap_.begin(), heap_.end());
    }
    threshold_ = heap_.front().points;
  }

  // Best first.
  std::vector<Entry> Take() && {
    std::sort(heap_.begin(), heap_.end());
    return std::move(heap_);
  }

 private:
  void ReplaceWorst(const Entry& entry) {
    size_t at = 0;
    for (size_t child = 1; child < heap_.size(); at = child, child = 2 * child + 1) {
      child += child + 1 < heap_.size() && heap_[child] < heap_[child + 1] ? 1 : 0;
      if (heap_[child] < entry) break;
      heap_[at] = heap_[child];
    }
    heap_[at] = entry;
  }

  size_t capacity_;
  Points threshold_ = 0;
  std::vector<Entry> heap_;  // Once it is full, a heap with the worst in front.
};

}  // namespace rowloom::search
