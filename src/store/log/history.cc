#include "store/log/history.h"

#include <algorithm>

#include "base/status.h"

namespace rowloom::store {

Position History::At(uint64_t sequence) const {
  const auto later = std::ranges::upper_bound(epochs_, sequence, {}, &Position::sequence);
  return {.epoch = (later - 1)->epoch, .sequence = sequence};
}

absl::Status History::Check(Position position, uint64_t head) const {
  if (position == Position{} || (position.sequence <= head && At(position.sequence) == position)) {
    return absl::OkStatus();
  }
  return FailedPrecondition("position ", position.sequence,
                            " is not in this database's history: it comes from another database, "
                            "or from before a restore");
}

}  // namespace rowloom::store
