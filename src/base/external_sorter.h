#pragma once

#include <cstdint>
#include <memory>
#include <span>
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
  struct Entry {
    std::string_view value() const;

    uint64_t key;
    const char* sized_value;  // In the arena: its size (8), then its bytes.
  };
  class RunReader;

  static void Sort(std::span<Entry> entries, std::span<Entry> spare);

  absl::Status DrainMemory(Visitor visit);
  absl::Status Spill();
  absl::Status MergeRuns(Visitor visit);

  Path folder_;
  size_t memory_budget_;
  size_t memory_used_ = 0;
  std::vector<std::unique_ptr<char[]>> arena_;
  std::span<char> room_;  // What is left of the arena's last block.
  std::vector<Entry> entries_;
  std::vector<CheckedFile> runs_;
};

}  // namespace rowloom
