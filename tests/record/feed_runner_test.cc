#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>

#include "rowloom/feed.h"
#include "support/status.h"
#include "support/test_rows.pb.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

constexpr uint64_t kEpoch = 7;
constexpr absl::Duration kLong = absl::InfiniteDuration();

// Commit N adds row N, and wakes no one: only WaitFor and CatchUp start a round.
class CountingFeed : public Feed {
 public:
  Position Commit() { return {kEpoch, ++head_}; }
  void TrimLog() { oldest_ = head_.load(); }

  const FeedSource& source() const override { return source_; }
  const RecordType& type() const override { return type_; }
  std::span<const Field* const> fields() const override { return {}; }

  absl::StatusOr<std::unique_ptr<FeedReader>> ReadSnapshot() const override {
    return std::make_unique<Reader>(0, head_);
  }
  absl::StatusOr<std::unique_ptr<FeedReader>> ReadChanges(Position after) const override {
    RETURN_IF_ERROR(Check(after));
    if (after.sequence < oldest_) return OutOfRange("trimmed");
    return std::make_unique<Reader>(after.sequence, head_);
  }
  absl::Status Check(Position position) const override {
    return position.epoch == kEpoch ? absl::OkStatus() : FailedPrecondition("another history");
  }
  void AwaitChange(Position /*after*/, std::stop_token stop) const override {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
  }

 private:
  struct Reader : FeedReader {
    Reader(uint64_t after, uint64_t head) : done(after), head(head) {}
    Position position() const override { return {kEpoch, head}; }
    absl::StatusOr<DocumentBatch> Next() override {
      DocumentBatch batch;
      if (done < head) batch.Add({.id = static_cast<RowId>(++done)});
      return batch;
    }
    uint64_t done;
    uint64_t head;
  };

  FeedSource source_{.table = "counts"};
  RecordType type_ = RecordType::Of(*test::Video::descriptor());
  std::atomic<uint64_t> head_ = 0;
  std::atomic<uint64_t> oldest_ = 0;
};

// Writes down what it is told: "S" or "C" for a round, each id, and "@" with each position.
struct Recorder : Follower {
  absl::Status Begin(Round round) override {
    text += round == Round::kSnapshot ? "S" : "C";
    return absl::OkStatus();
  }
  absl::Status Apply(DocumentBatch batch) override {
    if (gate.valid()) gate.wait();
    if (broken) return Unavailable("disk is full");
    text += Concat(batch[0].id);
    return absl::OkStatus();
  }
  absl::Status Flush(Position position) override {
    text += Concat("@", position.sequence, " ");
    return absl::OkStatus();
  }

  std::string text;
  std::atomic<bool> broken = false;
  std::future<void> gate;
};

class FeedRunnerTest : public testing::Test {
 protected:
  std::shared_ptr<CountingFeed> feed_ = std::make_shared<CountingFeed>();
  Recorder recorder_;
};

TEST_F(FeedRunnerTest, DeliversASnapshotThenChanges) {
  feed_->Commit();
  feed_->Commit();
  const auto runner = Must(FeedRunner::Start(feed_, recorder_, {.background = false}));
  ASSERT_OK(runner->CatchUp());
  ASSERT_OK(runner->WaitFor(feed_->Commit(), kLong));
  EXPECT_EQ(recorder_.text, "S12@2 C3@3 ");
}

TEST_F(FeedRunnerTest, StartsAgainFromASnapshotAfterFallingOffTheLog) {
  const Position saved = feed_->Commit();
  feed_->Commit();
  feed_->TrimLog();
  const auto runner = Must(FeedRunner::Start(feed_, recorder_, {.from = saved}));
  EXPECT_EQ(recorder_.text, "S12@2 ");
  EXPECT_EQ(runner->state().restarts, 1);
}

TEST_F(FeedRunnerTest, RefusesAnotherHistory) {
  const Position foreign{kEpoch + 1, 0};
  EXPECT_TRUE(Fails(FeedRunner::Start(feed_, recorder_, {.from = foreign}),
                    StatusCode::kFailedPrecondition));
  EXPECT_TRUE(Fails(Must(FeedRunner::Start(feed_, recorder_))->WaitFor(foreign, kLong),
                    StatusCode::kFailedPrecondition));
}

TEST_F(FeedRunnerTest, ReportsAFailedRoundAndSkipsNothingAfterIt) {
  const auto runner = Must(FeedRunner::Start(feed_, recorder_));
  recorder_.broken = true;
  EXPECT_TRUE(Fails(runner->WaitFor(feed_->Commit(), kLong), StatusCode::kUnavailable, "full"));
  EXPECT_EQ(runner->state().position.sequence, 0);
  recorder_.broken = false;
  ASSERT_OK(runner->WaitFor(feed_->Commit(), kLong));
  EXPECT_THAT(recorder_.text, testing::MatchesRegex("S@0 C+(12@2|1@1 C2@2) "));
  EXPECT_OK(runner->state().error);
}

TEST_F(FeedRunnerTest, WaitForHonoursItsTimeout) {
  std::promise<void> open;
  recorder_.gate = open.get_future();
  const auto runner = Must(FeedRunner::Start(feed_, recorder_));
  const Position at = feed_->Commit();
  EXPECT_TRUE(Fails(runner->WaitFor(at, absl::ZeroDuration()), StatusCode::kDeadlineExceeded));
  open.set_value();
  EXPECT_OK(runner->WaitFor(at, kLong));
}

TEST_F(FeedRunnerTest, NeverMissesAWakeUp) {
  const auto runner = Must(FeedRunner::Start(feed_, recorder_));
  for (int i = 0; i < 2000; ++i) ASSERT_OK(runner->WaitFor(feed_->Commit(), kLong));
}

}  // namespace
}  // namespace rowloom
