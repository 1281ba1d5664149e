// What an index holds at one position. Searches read a State, and the follower makes the next one.

#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "bitmap/bitset.h"
#include "index/segment.h"
#include "rowloom/position.h"

namespace rowloom::search {

// A segment, less the documents that were replaced or deleted since. A cheap value.
class Part {
 public:
  Part(std::shared_ptr<const index::Segment> segment, size_t text_fields);

  const index::Segment& segment() const { return *segment_; }
  // Null while every document is live.
  const bitmap::Bitset* live() const { return live_.get(); }
  bool IsLive(index::Doc doc) const { return live_ == nullptr || live_->Test(doc); }

  // These count live documents only.
  uint32_t size() const { return size_; }
  const index::FieldTotals& totals(size_t field) const { return totals_[field]; }
  uint32_t CountLive(const index::Postings& postings) const;

  // Nullopt unless a live document has the id.
  absl::StatusOr<std::optional<index::Doc>> Find(RowId id) const;
  // Passes over ids that are not here. Copies of the part keep their documents.
  absl::Status Remove(std::span<const RowId> ids);

 private:
  std::optional<index::Doc> FindAmong(std::span<const RowId> ids, RowId id) const;

  std::shared_ptr<const index::Segment> segment_;
  std::shared_ptr<const bitmap::Bitset> live_;
  uint32_t size_;
  std::vector<index::FieldTotals> totals_;
};

void AppendParts(const index::Segments& segments, size_t text_fields, std::vector<Part>& parts);

struct State {
  std::vector<Part> parts;  // An id is live in one at most.
  Position position;
};

// The latest State. Thread-safe; the lock is held only to copy a pointer.
class CurrentState {
 public:
  std::shared_ptr<const State> Get() const;
  void Set(State state);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const State> state_;  // Guarded by mutex_.
};

}  // namespace rowloom::search
