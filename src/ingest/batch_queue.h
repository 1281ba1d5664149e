// Parsed records that wait for the end of the input, where their type is settled.

#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "format/encoder.h"
#include "rowloom/position.h"

namespace rowloom::ingest {

struct Batch {
  // Removes the spill file, if there is one.
  absl::StatusOr<format::EncodedBatch> Encode(const format::Destination& destination) const;

  std::string file;
  RowId first_number = 1;
  std::string tape;  // Empty once it is spilled.
  Path spill;
};

// Keeps batches in memory up to a budget, and the rest in files.
class BatchQueue {
 public:
  BatchQueue(Path folder, size_t memory_bytes) : folder_(std::move(folder)), room_(memory_bytes) {}

  bool empty() const { return batches_.empty(); }
  size_t size() const { return batches_.size(); }
  const Batch& front() const { return batches_.front(); }

  absl::Status Push(Batch batch);
  Batch Pop();

 private:
  Path folder_;
  size_t room_;
  std::deque<Batch> batches_;
};

}  // namespace rowloom::ingest
