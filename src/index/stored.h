// A segment's documents, in blocks that are compressed apart.
//
//   block:  one Zstandard frame of: varint size | wire bytes, for each document

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "index/layout.h"
#include "rowloom/feed.h"

namespace rowloom::index {

// A segment has one for each block, and one for the end.
struct StoredBlockStart {
  uint64_t offset = 0;
  uint64_t doc = 0;
};

struct StoredBlocks {
  std::string bytes;
  std::vector<StoredBlockStart> starts;  // Counting from the start of `bytes` and of the batch.
};

absl::StatusOr<StoredBlocks> CompressDocuments(const DocumentBatch& documents);

// Calls `visit` for the documents from `first` up to but not including `end`.
absl::Status ReadStored(const CheckedFile& file, const Extent& block_starts, Doc first, Doc end,
                        absl::FunctionRef<void(Doc, std::string_view wire)> visit);

}  // namespace rowloom::index
