#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "absl/time/time.h"
#include "base/deadline.h"

namespace rowloom::membership {

// Starts a thread that pauses and then runs `task`, over and over, until it is destroyed. With an
// infinite pause there is no thread.
inline std::jthread RunPeriodically(absl::Duration pause, std::function<void()> task) {
  if (pause == absl::InfiniteDuration()) return {};
  pause = std::max(pause, absl::Milliseconds(1));
  return std::jthread([pause, task = std::move(task)](std::stop_token stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never_notified;
    const auto stopped = [&] { return stop.stop_requested(); };
    while (!never_notified.wait_until(lock, stop, DeadlineAfter(pause), stopped)) task();
  });
}

}  // namespace rowloom::membership
