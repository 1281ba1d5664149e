#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"

namespace rowloom {

// `requested`, or the number of cores that this process may use if that is 0 or less.
int ThreadCount(int requested);

// A fixed set of threads behind a bounded queue. Tasks start in order. Thread-safe.
class Executor {
 public:
  // With no threads, Submit runs each task on the spot.
  Executor(int threads, size_t queue_capacity);
  // Finishes every queued task.
  ~Executor();

  // Blocks while the queue is full.
  template <typename Task>
  std::future<std::invoke_result_t<Task&>> Submit(Task task) {
    std::packaged_task<std::invoke_result_t<Task&>()> packaged(std::move(task));
    auto result = packaged.get_future();
    Enqueue(std::move(packaged));
    return result;
  }

 private:
  void Enqueue(absl::AnyInvocable<void()> task);
  void Work();

  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable has_room_;
  std::deque<absl::AnyInvocable<void()>> queue_;  // Guarded by mutex_.
  bool closing_ = false;                          // Guarded by mutex_.
  std::vector<std::jthread> threads_;
};

}  // namespace rowloom
