// Bitmaps in Roaring's portable format, which every Roaring library reads and writes.
//
//   without runs: 12346 (4) | containers (4)
//   with runs:    12347 (2) | containers - 1 (2) | a bit each: whether it is a run container
//   then:         chunk (2) and cardinality - 1 (2) of each
//                 the offset (4) of each, unless there are runs and fewer than four containers
//                 the containers
//
// They are read where they are mapped. CRoaring would copy them first, and its older releases
// check nothing as they do.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/checked_file.h"
#include "bitmap/bitset.h"

namespace rowloom::bitmap {

// The members of one chunk, each as its low 16 bits.
struct Container {
  enum class Kind : uint8_t {
    kArray,   // Ascending values.
    kBitset,  // kChunkWords words.
    kRuns,    // Pairs of a first value and a length less one.
  };

  std::string_view bytes() const { return {data, size}; }
  bool empty() const { return size == 0; }
  bool Contains(uint16_t low) const {
    return kind == Kind::kBitset ? (data[low / 8] >> (low % 8) & 1) != 0 : Search(low);
  }
  // Sets its members' bits in kChunkWords words.
  void AddTo(uint64_t* chunk) const;

  const char* data = nullptr;
  uint32_t size = 0;
  Kind kind = Kind::kArray;

 private:
  bool Search(uint16_t low) const;
};

// A view of bytes that must outlive it. Thread-safe.
class Roaring {
 public:
  // Nullopt if the bytes are not exactly one bitmap. Checks all that keeps reads within bounds;
  // finding other damage is the job of a checksum.
  static std::optional<Roaring> Parse(std::string_view bytes);

  // Appends ascending, distinct values, after padding that puts the first container on a cache
  // line if it is large. Returns the offset at which the bitmap starts.
  static uint64_t Write(std::span<const uint32_t> values, CheckedFileWriter& out);

  uint64_t size() const { return size_; }
  // Whether its containers are bitsets, if its values are spread evenly below `limit`.
  bool IsDense(uint32_t limit) const { return size_ > limit / 16; }
  Container container(size_t chunk) const {
    return chunk < containers_.size() ? containers_[chunk] : Container();
  }

  bool Contains(uint32_t value) const {
    return container(value / kChunkBits).Contains(static_cast<uint16_t>(value));
  }
  // Starts to load what Contains(value) will read first.
  void Prefetch(uint32_t value) const;

  // Its values below `size`.
  Bitset ToBitset(size_t size) const;

 private:
  std::vector<Container> containers_;  // By chunk.
  uint64_t size_ = 0;
};

}  // namespace rowloom::bitmap
