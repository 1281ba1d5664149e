#pragma once

#include <algorithm>
#include <chrono>

#include "absl/time/time.h"

namespace rowloom {

using Deadline = std::chrono::steady_clock::time_point;

// Safe for an infinite timeout, which would overflow the clock.
inline Deadline DeadlineAfter(absl::Duration timeout) {
  const absl::Duration wait =
      std::clamp(timeout, absl::ZeroDuration(), absl::Hours(24 * 365 * 100));
  return std::chrono::steady_clock::now() + absl::ToChronoNanoseconds(wait);
}

}  // namespace rowloom
