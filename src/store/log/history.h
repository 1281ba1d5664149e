#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "rowloom/position.h"

namespace rowloom::store {

// Which epoch wrote which stretch of the log. Every open that writes starts a random epoch, so two
// copies of a database agree on a position only as far as they really share their past.
class History {
 public:
  // Epochs are added in order, and the first starts at 0.
  void Add(uint64_t epoch, uint64_t first_sequence) { epochs_.push_back({epoch, first_sequence}); }

  bool empty() const { return epochs_.empty(); }

  Position At(uint64_t sequence) const;

  // FailedPrecondition unless `position` is a point of this history, up to `head`.
  absl::Status Check(Position position, uint64_t head) const;

 private:
  std::vector<Position> epochs_;  // The first position of each.
};

}  // namespace rowloom::store
