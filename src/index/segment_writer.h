#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/executor.h"
#include "base/files.h"
#include "index/schema.h"
#include "index/segment.h"
#include "rowloom/feed.h"
#include "rowloom/index.h"

namespace rowloom::index {

// Offsets within one term's postings have 32 bits.
inline constexpr size_t kMaxSegmentBytes = size_t{1} << 30;

Path SegmentPath(const Path& folder, size_t number);

// Turns documents into as many segments as they fill. For one thread, and of no use after an error.
class SegmentWriter {
 public:
  struct Options {
    Path folder;  // If empty, the segments stay in memory.
    size_t segment_bytes = kMaxSegmentBytes;
    int threads = 1;
    Shard shard;  // Other documents are passed over.
  };

  // The schema must outlive the writer.
  SegmentWriter(const Schema& schema, Options options);
  ~SegmentWriter();

  // Ids must ascend.
  absl::Status Add(const Document& document);
  absl::Status Add(const DocumentBatch& batch);

  absl::StatusOr<Segments> Finish();

 private:
  class Draft;

  absl::Status FinishDraft();

  const Schema& schema_;
  const Options options_;
  Executor executor_;
  std::unique_ptr<Draft> draft_;
  std::optional<RowId> last_id_;
  std::string pinned_;
  Segments segments_;
};

}  // namespace rowloom::index
