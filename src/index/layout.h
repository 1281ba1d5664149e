// Where the parts of a segment are.
//
//   stored blocks | StoredBlockStart of each | ids
//   | for each text field: lengths, postings, dictionary
//   | attributes | FieldLayout of each text field | SegmentLayout

#pragma once

#include <cstdint>
#include <string_view>

#include "base/checked_file.h"
#include "index/postings.h"

namespace rowloom::index {

// Some bytes of a segment.
struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// Appends at the next multiple of 8.
inline Extent AppendAligned(CheckedFileWriter& out, std::string_view bytes) {
  out.Align(alignof(uint64_t));
  const Extent extent{out.size(), bytes.size()};
  out.Append(bytes);
  return extent;
}

template <typename T>
absl::StatusOr<std::span<const T>> ReadExtent(const CheckedFile& file, const Extent& extent) {
  return file.ReadArray<T>(extent.offset, extent.size / sizeof(T));
}

// What BM25 needs to know of a text field.
struct FieldTotals {
  void Add(Length length) {
    documents += length > 0 ? 1 : 0;
    tokens += length;
  }
  void Remove(Length length) {
    documents -= length > 0 ? 1 : 0;
    tokens -= length;
  }
  float AverageLength() const {
    return documents == 0 ? 1 : static_cast<float>(static_cast<double>(tokens) / documents);
  }

  uint64_t documents = 0;  // That have a token in it.
  uint64_t tokens = 0;     // The sum of their lengths.
};

struct DictionaryLayout {
  Extent terms;
  Extent keys;
  Extent starts;
};

struct FieldLayout {
  FieldTotals totals;
  Extent lengths;
  DictionaryLayout dictionary;
};

struct SegmentLayout {
  uint64_t documents = 0;
  uint64_t document_bytes = 0;  // Before compression.
  Extent stored_starts;
  Extent ids;
  Extent attributes;
  Extent fields;
};

}  // namespace rowloom::index
