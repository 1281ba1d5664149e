// A field's terms in byte order, each with the place of its postings.
//
//   terms:   blocks of up to 16 entries, each of varints and bytes:
//            bytes shared with the term before | size of the rest | the rest
//            | number of postings | size of the list | size of its positions
//   keys:    the TermKey of each block's first term, which a lookup bisects
//   starts:  for each block and for the end, its offset in `terms` and that of its first list
//
// The lists of a block follow each other, so an entry needs no offset.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/checked_file.h"
#include "index/layout.h"

namespace rowloom::index {

// A term's first 8 bytes, padded with zeros, as a number that sorts as they do.
uint64_t TermKey(std::string_view term);

struct TermEntry {
  uint32_t postings = 0;
  Extent list;
  uint64_t positions_size = 0;  // They follow the list.
};

struct TermBlockStart {
  uint64_t terms = 0;
  uint64_t list = 0;
};

class DictionaryWriter {
 public:
  // Terms must ascend, and each list must start where the one before ended.
  void Add(std::string_view term, const TermEntry& entry);
  // Adds the terms of a writer that worked on a later range, whose lists count from `list_offset`.
  void Append(const DictionaryWriter& later, uint64_t list_offset);

  DictionaryLayout Finish(CheckedFileWriter& out);

 private:
  static constexpr int kTermsPerBlock = 16;

  std::string terms_;
  std::vector<uint64_t> keys_;
  std::vector<TermBlockStart> starts_;
  std::string previous_;
  int room_ = 0;  // In the last block.
};

// A view of a segment's file, which must outlive it. Thread-safe.
class Dictionary {
 public:
  Dictionary(const CheckedFile& file, const DictionaryLayout& layout)
      : file_(file), layout_(layout) {}

  absl::StatusOr<std::optional<TermEntry>> Find(std::string_view term) const;
  // The entries of the terms that start with `prefix`.
  absl::StatusOr<std::vector<TermEntry>> FindPrefix(std::string_view prefix) const;

 private:
  struct Block;
  // Returns false to stop.
  using Visitor = absl::FunctionRef<bool(size_t term_size, const TermEntry& entry)>;

  // The last block that starts with `term` or an earlier one, or else the first block.
  absl::StatusOr<size_t> FindBlock(std::string_view term) const;
  absl::StatusOr<Block> ReadBlock(size_t number) const;
  // Visits the terms that start with `prefix`, in order.
  absl::Status Scan(std::string_view prefix, Visitor visit) const;

  const CheckedFile& file_;
  const DictionaryLayout& layout_;
};

}  // namespace rowloom::index
