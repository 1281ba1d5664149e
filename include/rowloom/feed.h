// Following a table. A Feed yields a snapshot and then every change after it; a Follower keeps
// something in step with those documents; a FeedRunner drives one from the other.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/position.h"
#include "rowloom/record.h"

namespace rowloom {

// A row as a view shows it: protobuf wire bytes of the feed's type, the id field included. A field
// is missing exactly when the bytes lack it. Of a single field that appears twice, the last counts.
struct Document {
  RowId id = 0;
  std::string_view wire;
};

// Some documents, and the ids of rows that left the view. Owns its bytes, so it can be handed to
// another thread.
class DocumentBatch {
 public:
  size_t size() const { return ids_.size(); }
  Document operator[](size_t i) const {
    const size_t start = i == 0 ? 0 : ends_[i - 1];
    return {ids_[i], std::string_view(bytes_).substr(start, ends_[i] - start)};
  }
  // May name rows that the follower never saw.
  const std::vector<RowId>& deletions() const { return deletions_; }

  size_t byte_size() const { return bytes_.size(); }
  bool empty() const { return ids_.empty() && deletions_.empty(); }

  void Add(const Document& document) {
    ids_.push_back(document.id);
    ends_.push_back(bytes_.append(document.wire).size());
  }
  void AddDeletion(RowId id) { deletions_.push_back(id); }

 private:
  std::vector<RowId> ids_;
  std::vector<size_t> ends_;
  std::string bytes_;
  std::vector<RowId> deletions_;
};

// Rows as they were at one position. Across all its batches an id appears once at most, and
// documents come by ascending id, negative ids first. For one thread at a time.
class FeedReader {
 public:
  virtual ~FeedReader() = default;

  virtual Position position() const = 0;
  // An empty batch marks the end.
  virtual absl::StatusOr<DocumentBatch> Next() = 0;
};

// Where a feed's documents come from. A follower saves it with its data, to find its view again
// and to refuse any other.
struct FeedSource {
  uint64_t table_identity = 0;  // Random, and fixed when the table is created.
  std::string table;
  std::vector<std::string> columns;
  std::string filter;

  friend bool operator==(const FeedSource&, const FeedSource&) = default;
};

// Thread-safe. A view's feed keeps its database open.
class Feed {
 public:
  virtual ~Feed() = default;

  virtual const FeedSource& source() const = 0;
  // The type of the documents. They may also hold fields that were added later: skip those.
  virtual const RecordType& type() const = 0;
  // The fields of type() that the documents can have, by ascending number.
  virtual std::span<const Field* const> fields() const = 0;

  // Every document, as of now.
  virtual absl::StatusOr<std::unique_ptr<FeedReader>> ReadSnapshot() const = 0;
  // Every row that changed after a position, as of now. OutOfRange if the log no longer reaches
  // back that far, and otherwise fails as Check does.
  virtual absl::StatusOr<std::unique_ptr<FeedReader>> ReadChanges(Position after) const = 0;

  // FailedPrecondition unless the position is a point in this feed's history.
  virtual absl::Status Check(Position position) const = 0;
  // Returns when there may be a change after the position, or a stop is requested.
  virtual void AwaitChange(Position after, std::stop_token stop) const = 0;
};

// Called by one thread at a time, in rounds: Begin, Apply any number of times, Flush. The batches
// of a round are those of one FeedReader.
class Follower {
 public:
  enum class Round {
    kSnapshot,  // The documents replace everything that the follower holds.
    kChanges,   // The documents replace or add to it by id.
  };

  virtual ~Follower() = default;

  // Also drops what a failed round left behind.
  virtual absl::Status Begin(Round round) = 0;
  // Readers must not see these yet.
  virtual absl::Status Apply(DocumentBatch batch) = 0;
  // Shows the whole round to readers at once, as the state at `position`. Rounds may be empty.
  virtual absl::Status Flush(Position position) = 0;
};

struct FollowOptions {
  // Where the follower already is. Without one, it starts from a snapshot.
  std::optional<Position> from;
  // Follow on a thread of the runner's. Otherwise only CatchUp and WaitFor move the follower.
  bool background = true;
};

struct FollowerState {
  Position position;         // Of the last flush.
  bool catching_up = false;  // A round is under way.
  uint64_t restarts = 0;     // Times that it fell off the log and started again from a snapshot.
  absl::Status error;        // Why the last round failed, if it did. It is being retried.
};

// Thread-safe.
class FeedRunner {
 public:
  // Returns once the follower has caught up. The follower must outlive the runner.
  static absl::StatusOr<std::unique_ptr<FeedRunner>> Start(std::shared_ptr<const Feed> feed,
                                                           Follower& follower,
                                                           const FollowOptions& options = {});
  ~FeedRunner();

  // Runs one round on this thread, so the follower then shows every earlier write.
  absl::Status CatchUp();

  // Returns once the follower shows `position` or a later one. Fails with the follower's error if
  // a round fails meanwhile, as Feed::Check does, or with DeadlineExceeded.
  absl::Status WaitFor(Position position, absl::Duration timeout);

  FollowerState state() const;

 private:
  class Impl;
  explicit FeedRunner(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rowloom
