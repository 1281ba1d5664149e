// Keeps an index's State in step with a feed.

#pragma once

#include <future>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "index/schema.h"
#include "index/segment_writer.h"
#include "rowloom/feed.h"
#include "search/state.h"

namespace rowloom::search {

// Each round becomes a segment in memory, and removes its ids from the older ones. Segments of a
// like size are folded into one, so their number grows with the logarithm of their size.
class Delta final : public Follower {
 public:
  // `current` holds the package's segments. It and the schema must outlive the follower.
  Delta(const index::Schema& schema, Shard shard, CurrentState& current);
  ~Delta() override;

  absl::Status Begin(Round round) override;
  absl::Status Apply(DocumentBatch batch) override;
  absl::Status Flush(Position position) override;

 private:
  // A fold that is too large to hold a round up runs on a thread of its own.
  struct BackgroundFold {
    std::vector<Part> sources;
    std::vector<RowId> changed;  // Since it began.
    std::stop_source stop;
    std::future<absl::StatusOr<index::Segments>> result;
  };

  absl::Status Fold(std::vector<Part>& parts);
  // Parts that are due to be folded into one; none if there are no such.
  std::vector<Part> PickSources(const std::vector<Part>& parts) const;
  absl::Status FinishBackgroundFold(std::vector<Part>& parts);
  void CancelBackgroundFold();

  const index::Schema& schema_;
  const Shard shard_;
  CurrentState& current_;
  std::vector<Part> base_;    // What is left of the package.
  std::vector<Part> recent_;  // In memory.

  Round round_ = Round::kChanges;
  std::optional<index::SegmentWriter> writer_;
  std::vector<RowId> changed_;  // In this round.
  std::optional<BackgroundFold> fold_;
};

}  // namespace rowloom::search
