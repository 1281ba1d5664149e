// A feed's fields as attributes over its table's id dictionary.

#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "attribute/attributes.h"
#include "base/files.h"
#include "bitmap/id_dictionary.h"
#include "rowloom/feed.h"

namespace rowloom::tag {

// The tags at one position. Immutable.
struct State {
  Position position;
  uint64_t last_change = 0;  // No document changed between this sequence and `position`.
  bitmap::IdDictionary dictionary;
  attribute::Attributes attributes;
};

// A field becomes a tag when it is first asked for, by a read of the whole feed. From then on it
// follows the feed's changes. Thread-safe.
class Tags {
 public:
  // Ordinals start as those of the dictionary in `dictionary_folder`, if there is one, so that
  // saved crowds need no translation. Without `background`, the tags move only within calls.
  Tags(std::shared_ptr<const Feed> feed, Path dictionary_folder, bool background);
  ~Tags();

  const Feed& feed() const { return *feed_; }

  // A state that has these fields of the feed's, at `position` or later. Fails as
  // FeedRunner::WaitFor does.
  absl::StatusOr<std::shared_ptr<const State>> At(
      std::span<const Field* const> fields, Position position,
      absl::Duration timeout = absl::InfiniteDuration());

  // False only if the documents at `now` are sure to be those at `since`. Makes no tag.
  absl::StatusOr<bool> MayHaveChanged(Position since, Position now);

 private:
  class Generation;

  std::shared_ptr<Generation> current();
  absl::StatusOr<std::shared_ptr<Generation>> GenerationWith(std::span<const Field* const> fields);

  const std::shared_ptr<const Feed> feed_;
  const Path dictionary_folder_;
  const bool background_;

  std::mutex widening_;  // Held while fields are added, which does not stop readers of the others.
  std::mutex mutex_;
  std::shared_ptr<Generation> current_;  // Guarded by mutex_. Null until the first use.
};

}  // namespace rowloom::tag
