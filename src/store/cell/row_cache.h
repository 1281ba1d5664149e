// The latest cells of recently used rows. A hit costs one hash lookup for the whole row, where the
// engine would search for each cell.

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "rowloom/position.h"
#include "store/schema/schema.h"

namespace rowloom::store {

// Some cells of one row, each as: varint column index | varint size | value. An empty value means
// that the engine has no such cell.
void PackCell(std::string& packed, int column, std::string_view value);
// Sets values[i] to the value of columns[i]. False if one of them is not there.
bool UnpackCells(std::string_view packed, std::span<const int> columns,
                 std::span<std::string_view> values);

// Immutable.
struct PackedRow {
  std::string_view view() const { return {bytes.get(), size}; }

  std::shared_ptr<const char[]> bytes;
  size_t size = 0;
};

// Whether a full cache makes room for a row that was read.
enum class Admission {
  // One that is read often still gets in soon, and the many that are read once mostly cost nothing.
  kSometimes,
  // For a cell that may be about to be compared and swapped, which the committer will read again.
  kAlways,
};

// An entry is true from some state's tick up to the latest state, because the committer writes
// through it before it publishes. So it serves snapshots too, back to that tick. Thread-safe.
class RowCache {
 public:
  struct Usage {
    uint64_t bytes = 0;
    uint64_t hits = 0;
    uint64_t misses = 0;
  };

  explicit RowCache(size_t capacity);
  ~RowCache();

  // Entries over a lower capacity leave as new ones arrive.
  void SetCapacity(size_t capacity);
  Usage usage() const;

  // What is known of the row at that tick, which may be nothing.
  PackedRow Find(const TableHome& table, RowId id, uint64_t tick);
  // Offers cells that were read at that tick. They are ignored if they may have changed since.
  void Fill(const TableHome& table, RowId id, uint64_t tick, std::string_view packed,
            Admission admission);
  // For the committer, with the tick of the state that it is about to publish.
  void Write(const TableHome& table, RowId id, uint64_t tick, std::string_view packed);

 private:
  struct Shard;
  static constexpr int kShardBits = 8;

  Shard& ShardOf(RowId id) const;

  std::atomic<size_t> shard_capacity_;
  const std::unique_ptr<Shard[]> shards_;
};

}  // namespace rowloom::store
