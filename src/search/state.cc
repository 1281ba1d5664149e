#include "search/state.h"

#include <algorithm>
#include <utility>

#include "index/cursor.h"

namespace rowloom::search {

Part::Part(std::shared_ptr<const index::Segment> segment, size_t text_fields)
    : segment_(std::move(segment)), size_(segment_->size()) {
  for (size_t field = 0; field < text_fields; ++field) totals_.push_back(segment_->totals(field));
}

uint32_t Part::CountLive(const index::Postings& postings) const {
  if (live_ == nullptr) return postings.size();
  const std::span<const uint64_t> live = live_->words();
  if (postings.bits() != nullptr) return index::CountCommonBits(postings.bits(), live);
  uint32_t count = 0;
  index::BlockArray<index::Doc> docs;
  for (uint32_t block = 0; block < postings.blocks(); ++block) {
    const uint32_t size = index::ReadDocs(postings, block, docs);
    for (uint32_t i = 0; i < size; ++i) count += index::BitAt(live.data(), docs[i]);
  }
  return count;
}

absl::StatusOr<std::optional<index::Doc>> Part::Find(RowId id) const {
  ASSIGN_OR_RETURN(const std::span<const RowId> ids, segment_->Ids());
  return FindAmong(ids, id);
}

std::optional<index::Doc> Part::FindAmong(std::span<const RowId> ids, RowId id) const {
  const index::Doc doc = std::ranges::lower_bound(ids, id) - ids.begin();
  if (doc == ids.size() || ids[doc] != id || !IsLive(doc)) return std::nullopt;
  return doc;
}

absl::Status Part::Remove(std::span<const RowId> ids) {
  if (ids.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::span<const RowId> own_ids, segment_->Ids());
  std::shared_ptr<bitmap::Bitset> live;
  for (const RowId id : ids) {
    const std::optional<index::Doc> doc = FindAmong(own_ids, id);
    if (!doc.has_value()) continue;
    if (live == nullptr) {
      live_ = live = live_ == nullptr ? std::make_shared<bitmap::Bitset>(segment_->size(), true)
                                      : std::make_shared<bitmap::Bitset>(*live_);
    }
    live->Clear(*doc);
    --size_;
    for (size_t field = 0; field < totals_.size(); ++field) {
      ASSIGN_OR_RETURN(const std::span<const index::Length> lengths, segment_->Lengths(field));
      totals_[field].Remove(lengths[*doc]);
    }
  }
  return absl::OkStatus();
}

void AppendParts(const index::Segments& segments, size_t text_fields, std::vector<Part>& parts) {
  for (const auto& segment : segments) parts.emplace_back(segment, text_fields);
}

std::shared_ptr<const State> CurrentState::Get() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void CurrentState::Set(State state) {
  // Declared before the lock, so that the old state is freed after the lock is released.
  auto other = std::make_shared<const State>(std::move(state));
  const std::lock_guard lock(mutex_);
  state_.swap(other);
}

}  // namespace rowloom::search
