#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "base/deadline.h"
#include "base/status.h"
#include "rowloom/feed.h"

namespace rowloom {
namespace {

constexpr absl::Duration kFirstRetryDelay = absl::Milliseconds(10);
constexpr absl::Duration kLongestRetryDelay = absl::Seconds(5);

}  // namespace

class FeedRunner::Impl {
 public:
  Impl(std::shared_ptr<const Feed> feed, Follower& follower, std::optional<Position> from)
      : feed_(std::move(feed)), follower_(follower), flushed_(from) {}

  void StartThread() {
    thread_ = std::jthread([this](std::stop_token stop) { Follow(stop); });
  }

  absl::Status RunRound(std::stop_token stop = {}) {
    const std::lock_guard one_at_a_time(round_mutex_);
    const uint64_t round = Update([&] {
      state_.catching_up = true;
      return ++rounds_begun_;
    });
    absl::Status status = Deliver(stop);
    Update([&] {
      state_.position = flushed_.value_or(Position{});
      state_.catching_up = false;
      state_.error = status;
      return rounds_ended_ = round;
    });
    round_ended_.notify_all();
    return status;
  }

  absl::Status WaitFor(Position position, absl::Duration timeout) {
    const Position shown = state().position;
    if (position.epoch != shown.epoch || position.sequence > shown.sequence) {
      RETURN_IF_ERROR(feed_->Check(position));
    }
    if (position.sequence <= shown.sequence) return absl::OkStatus();
    if (!thread_.joinable()) return RunRound();

    // The position may be that of another table's write, which wakes no one, so ask for a round.
    std::unique_lock lock(mutex_);
    const uint64_t earlier_rounds = rounds_begun_;
    wake_.request_stop();
    const auto reached = [&] { return state_.position.sequence >= position.sequence; };
    const auto failed = [&] { return rounds_ended_ > earlier_rounds && !state_.error.ok(); };
    round_ended_.wait_until(lock, DeadlineAfter(timeout), [&] { return reached() || failed(); });
    if (reached()) return absl::OkStatus();
    if (failed()) return state_.error;
    return DeadlineExceeded("the follower of table ", Quoted(feed_->source().table),
                            " is at position ", state_.position.sequence, ", not yet at ",
                            position.sequence);
  }

  FollowerState state() const {
    const std::lock_guard lock(mutex_);
    return state_;
  }

 private:
  template <typename Change>
  uint64_t Update(Change change) {
    const std::lock_guard lock(mutex_);
    return change();
  }

  absl::Status Deliver(std::stop_token stop) {
    Follower::Round round = Follower::Round::kChanges;
    absl::StatusOr<std::unique_ptr<FeedReader>> reader;
    if (flushed_.has_value()) reader = feed_->ReadChanges(*flushed_);
    const bool fell_behind = absl::IsOutOfRange(reader.status());
    if (fell_behind) Update([&] { return ++state_.restarts; });
    if (fell_behind || !flushed_.has_value()) {
      round = Follower::Round::kSnapshot;
      reader = feed_->ReadSnapshot();
    }
    RETURN_IF_ERROR(reader.status());
    const Position position = (*reader)->position();
    if (position == flushed_) return absl::OkStatus();

    RETURN_IF_ERROR(follower_.Begin(round));
    while (true) {
      if (stop.stop_requested()) return absl::CancelledError("the follower is closing");
      ASSIGN_OR_RETURN(DocumentBatch batch, (*reader)->Next());
      if (batch.empty()) break;
      RETURN_IF_ERROR(follower_.Apply(std::move(batch)));
    }
    RETURN_IF_ERROR(follower_.Flush(position));
    flushed_ = position;
    return absl::OkStatus();
  }

  void Follow(std::stop_token stop) {
    const std::stop_callback wake_on_stop(stop, [this] {
      const std::lock_guard lock(mutex_);
      wake_.request_stop();
    });
    absl::Duration retry_delay = kFirstRetryDelay;
    bool failed = false;
    while (!stop.stop_requested()) {
      std::unique_lock lock(mutex_);
      const std::stop_token woken = wake_.get_token();
      const Position position = state_.position;
      lock.unlock();
      if (failed) {
        Pause(retry_delay, woken);
        retry_delay = std::min(2 * retry_delay, kLongestRetryDelay);
      } else {
        retry_delay = kFirstRetryDelay;
        feed_->AwaitChange(position, woken);
      }
      lock.lock();
      if (stop.stop_requested()) return;
      if (woken.stop_requested()) wake_ = std::stop_source();
      lock.unlock();
      failed = !RunRound(stop).ok();
    }
  }

  static void Pause(absl::Duration delay, std::stop_token woken) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, woken, DeadlineAfter(delay),
                                             [] { return false; });
  }

  const std::shared_ptr<const Feed> feed_;
  Follower& follower_;

  std::mutex round_mutex_;
  std::optional<Position> flushed_;  // Guarded by round_mutex_.

  mutable std::mutex mutex_;
  std::condition_variable round_ended_;
  FollowerState state_;        // Guarded by mutex_.
  uint64_t rounds_begun_ = 0;  // Guarded by mutex_.
  uint64_t rounds_ended_ = 0;  // Guarded by mutex_.
  std::stop_source wake_;      // Guarded by mutex_. Ends the thread's current wait.

  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

FeedRunner::FeedRunner(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

FeedRunner::~FeedRunner() = default;

absl::StatusOr<std::unique_ptr<FeedRunner>> FeedRunner::Start(std::shared_ptr<const Feed> feed,
                                                              Follower& follower,
                                                              const FollowOptions& options) {
  auto impl = std::make_unique<Impl>(std::move(feed), follower, options.from);
  RETURN_IF_ERROR(impl->RunRound());
  if (options.background) impl->StartThread();
  return std::unique_ptr<FeedRunner>(new FeedRunner(std::move(impl)));
}

absl::Status FeedRunner::CatchUp() { return impl_->RunRound(); }

absl::Status FeedRunner::WaitFor(Position position, absl::Duration timeout) {
  return impl_->WaitFor(position, timeout);
}

FollowerState FeedRunner::state() const { return impl_->state(); }

}  // namespace rowloom
