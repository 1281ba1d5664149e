// The bytes of a cell.
//
//   key:    id, 8 bytes, big-endian | ':' | column name
//   value:  varint N | N bytes of metadata | payload
//
// The metadata is a protobuf message, and readers skip fields that they do not know:
//
//   uint64          version        = 1;
//   optional uint64 source_version = 2;
//   sint64          write_time     = 3;  // Microseconds since 1970.
//   bool            tombstone      = 4;
//   reserved 5;                          // The fingerprint of a derived cell's input.
//
// The payload is the table's message with only the column's fields, by ascending number.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/bytes.h"
#include "kv/engine.h"
#include "rowloom/position.h"

namespace rowloom::store {

inline constexpr size_t kCellKeyPrefixSize = 9;
inline constexpr size_t kMaxPayloadSize = size_t{256} << 20;

// Orders ids as their keys do.
inline uint64_t KeyOrder(RowId id) { return static_cast<uint64_t>(id); }

inline void AppendCellKey(std::string& out, RowId id, std::string_view column) {
  AppendBigEndian64(out, KeyOrder(id));
  out.push_back(':');
  out.append(column);
}

inline std::string CellKey(RowId id, std::string_view column) {
  std::string key;
  AppendCellKey(key, id, column);
  return key;
}

// The keys of the rows from `first` to `last`, with both. No column's name starts with byte 255.
inline kv::KeyRange RowRange(RowId first, RowId last) {
  return {CellKey(first, ""), CellKey(last, "\xff")};
}

struct StoredCell {
  uint64_t version = 0;
  std::optional<uint64_t> source_version;
  int64_t write_time = 0;
  bool tombstone = false;
  std::string_view payload;
};

void AppendCellValue(std::string& out, const StoredCell& cell);

// The payload points into `value`. False if the bytes are malformed.
[[nodiscard]] bool ParseCellValue(std::string_view value, StoredCell& cell);

absl::Status MalformedCell(RowId id);

}  // namespace rowloom::store
