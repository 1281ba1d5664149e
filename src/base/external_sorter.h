#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/checked_file.h"
#include "base/files.h"

namespace rowloom {

// Sorts records by a 64-bit key within a memory budget, spilling sorted runs to files. Records of
// equal key keep the order in which they were added. For one thread at a time.
class ExternalSorter {
 public:
  using Visitor = absl::FunctionRef<absl::Status(uint64_t key, std::string_view value)>;

  // `folder` exists, and the caller removes it.
  ExternalSorter(Path folder, size_t memory_budget);

  absl::Status Add(uint64_t key, std::string_view value);

  // Visits every record in order, and stops at the visitor's first error. Values stay valid while
  // the sorter lives.
  absl::Status Drain(Visitor visit);

 private:
  struct Record {
    uint64_t key;
    std::string_view value;
  };
  class RunReader;

  void SortMemory();
  absl::Status Spill();
  absl::Status MergeRuns(Visitor visit);

  Path folder_;
  size_t memory_budget_;
  size_t memory_used_ = 0;
  std::deque<std::string> arena_;  // Its blocks never grow past their capacity, so views hold.
  std::vector<Record> records_;
  std::vector<CheckedFile> runs_;
};

}  // namespace rowloom
