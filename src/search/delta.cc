#include "search/delta.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <utility>

namespace rowloom::search {
namespace {

// Parts fall into tiers by their live bytes, each tier kFoldFactor times as large as the one below.
// That many parts of a tier are folded. Parts above the last tier are full, and are left alone.
constexpr size_t kFoldFactor = 4;
constexpr size_t kTiers = 7;
constexpr uint64_t kFirstTierBytes = 8 << 10;
constexpr uint64_t kSegmentBytes = 128 << 20;

constexpr uint64_t kLargestFoldInRound = 256 << 10;
// With this many parts that are not full, a round waits for the background fold.
constexpr size_t kMostSmallParts = 32;

uint64_t LiveBytes(const Part& part) {
  return part.segment().document_bytes() * part.size() / part.segment().size();
}

// kTiers if the part is full.
size_t TierOf(const Part& part) {
  size_t tier = 0;
  for (uint64_t limit = kFirstTierBytes; tier < kTiers && LiveBytes(part) >= limit; ++tier) {
    limit *= kFoldFactor;
  }
  return tier;
}

bool IsAmong(const std::vector<Part>& parts, const Part& part) {
  return std::ranges::any_of(
      parts, [&](const Part& other) { return &other.segment() == &part.segment(); });
}

absl::Status RemoveIds(std::vector<Part>& parts, std::span<const RowId> ids) {
  for (Part& part : parts) RETURN_IF_ERROR(part.Remove(ids));
  std::erase_if(parts, [](const Part& part) { return part.size() == 0; });
  return absl::OkStatus();
}

// Indexes the live documents of some parts again, from their stored bytes.
absl::StatusOr<index::Segments> Reindex(const index::Schema& schema, const std::vector<Part>& parts,
                                        std::stop_token stop = {}) {
  DocumentBatch documents;
  for (const Part& part : parts) {
    ASSIGN_OR_RETURN(const std::span<const RowId> ids, part.segment().Ids());
    RETURN_IF_ERROR(part.segment().ReadDocuments(0, ids.size(), [&](index::Doc doc, auto wire) {
      if (part.IsLive(doc)) documents.Add({ids[doc], wire});
    }));
  }
  std::vector<size_t> order(documents.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return documents[i].id; });

  index::SegmentWriter writer(schema, {});
  for (const size_t i : order) {
    if (stop.stop_requested()) return absl::CancelledError("the fold is no longer wanted");
    RETURN_IF_ERROR(writer.Add(documents[i]));
  }
  return writer.Finish();
}

}  // namespace

Delta::Delta(const index::Schema& schema, Shard shard, CurrentState& current)
    : schema_(schema), shard_(shard), current_(current), base_(current.Get()->parts) {}

Delta::~Delta() { CancelBackgroundFold(); }

absl::Status Delta::Begin(Round round) {
  round_ = round;
  changed_.clear();
  writer_.emplace(schema_,
                  index::SegmentWriter::Options{.segment_bytes = kSegmentBytes, .shard = shard_});
  return absl::OkStatus();
}

absl::Status Delta::Apply(DocumentBatch batch) {
  if (round_ == Round::kChanges) {
    for (size_t i = 0; i < batch.size(); ++i) changed_.push_back(batch[i].id);
    changed_.insert(changed_.end(), batch.deletions().begin(), batch.deletions().end());
  }
  return writer_->Add(batch);
}

// Works on copies, so that a failure leaves everything as the last round did.
absl::Status Delta::Flush(Position position) {
  ASSIGN_OR_RETURN(const index::Segments segments, writer_->Finish());
  writer_.reset();
  const std::vector<RowId> changed = std::exchange(changed_, {});
  std::vector<Part> base;
  std::vector<Part> recent;
  if (round_ == Round::kSnapshot) {
    CancelBackgroundFold();
  } else {
    RETURN_IF_ERROR(RemoveIds(base = base_, changed));
    RETURN_IF_ERROR(RemoveIds(recent = recent_, changed));
    if (fold_) fold_->changed.insert(fold_->changed.end(), changed.begin(), changed.end());
  }
  AppendParts(segments, schema_.text.size(), recent);
  if (absl::Status folded = Fold(recent); !folded.ok()) {
    CancelBackgroundFold();  // Its sources may be parts that only this round had.
    return folded;
  }

  // Large parts go first, where they raise a search's threshold the most.
  std::ranges::sort(recent, std::greater(), &Part::size);
  State state{.parts = base, .position = position};
  state.parts.insert(state.parts.end(), recent.begin(), recent.end());
  base_ = std::move(base);
  recent_ = std::move(recent);
  current_.Set(std::move(state));
  return absl::OkStatus();
}

absl::Status Delta::Fold(std::vector<Part>& parts) {
  while (true) {
    if (fold_.has_value()) {
      const size_t small =
          std::ranges::count_if(parts, [](const Part& part) { return TierOf(part) < kTiers; });
      if (small > kMostSmallParts ||
          fold_->result.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        RETURN_IF_ERROR(FinishBackgroundFold(parts));
      }
    }
    std::vector<Part> sources = PickSources(parts);
    uint64_t bytes = 0;
    for (const Part& source : sources) bytes += LiveBytes(source);
    if (sources.empty() || (bytes > kLargestFoldInRound && fold_.has_value())) break;

    if (bytes > kLargestFoldInRound) {
      fold_.emplace(BackgroundFold{.sources = sources});
      fold_->result = std::async(std::launch::async, Reindex, std::cref(schema_),
                                 std::move(sources), fold_->stop.get_token());
    } else {
      ASSIGN_OR_RETURN(const index::Segments folded, Reindex(schema_, sources));
      std::erase_if(parts, [&](const Part& part) { return IsAmong(sources, part); });
      AppendParts(folded, schema_.text.size(), parts);
    }
  }
  return absl::OkStatus();
}

std::vector<Part> Delta::PickSources(const std::vector<Part>& parts) const {
  std::array<std::vector<Part>, kTiers + 1> tiers;
  for (const Part& part : parts) {
    if (!fold_.has_value() || !IsAmong(fold_->sources, part)) tiers[TierOf(part)].push_back(part);
  }
  for (size_t tier = 0; tier < tiers.size(); ++tier) {
    if (tier < kTiers && tiers[tier].size() >= kFoldFactor) {
      return {tiers[tier].begin(), tiers[tier].begin() + kFoldFactor};
    }
    // A part that is mostly dead is folded by itself, to give its memory back.
    for (const Part& part : tiers[tier]) {
      if (part.size() < part.segment().size() / 2) return {part};
    }
  }
  return {};
}

absl::Status Delta::FinishBackgroundFold(std::vector<Part>& parts) {
  BackgroundFold fold = *std::exchange(fold_, std::nullopt);
  ASSIGN_OR_RETURN(const index::Segments segments, fold.result.get());
  std::vector<Part> folded;
  AppendParts(segments, schema_.text.size(), folded);
  RETURN_IF_ERROR(RemoveIds(folded, fold.changed));
  std::erase_if(parts, [&](const Part& part) { return IsAmong(fold.sources, part); });
  parts.insert(parts.end(), folded.begin(), folded.end());
  return absl::OkStatus();
}

void Delta::CancelBackgroundFold() {
  if (fold_.has_value()) fold_->stop.request_stop();
  fold_.reset();  // Waits for its thread.
}

}  // namespace rowloom::search
