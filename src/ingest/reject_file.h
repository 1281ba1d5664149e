// Where an import sets bad records aside, as JSON Lines.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "base/files.h"
#include "format/encoder.h"

namespace rowloom::ingest {

// The file is made for the first record, and never replaces another.
class RejectFile {
 public:
  explicit RejectFile(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  uint64_t size() const { return size_; }

  absl::Status Append(std::span<const format::RejectedRecord> records);
  // Makes the records durable.
  absl::Status Sync() const;

 private:
  Path path_;
  std::optional<File> file_;
  uint64_t size_ = 0;
};

}  // namespace rowloom::ingest
