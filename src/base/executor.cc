#include "base/executor.h"

#include <sched.h>

#include <algorithm>

namespace rowloom {

int ThreadCount(int requested) {
  if (requested > 0) return requested;
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

Executor::Executor(int threads, size_t queue_capacity)
    : capacity_(std::max<size_t>(queue_capacity, 1)) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

Executor::~Executor() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  has_task_.notify_all();
}

void Executor::Enqueue(absl::AnyInvocable<void()> task) {
  if (threads_.empty()) return task();
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return queue_.size() < capacity_; });
  queue_.push_back(std::move(task));
  has_task_.notify_one();
}

void Executor::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_task_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    absl::AnyInvocable<void()> task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    has_room_.notify_one();
    task();
  }
}

}  // namespace rowloom
