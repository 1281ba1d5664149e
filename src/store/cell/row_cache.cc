#include "store/cell/row_cache.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "base/bytes.h"

namespace rowloom::store {
namespace {

// A write copies its row's whole entry, so large rows are left to the engine.
constexpr size_t kLargestEntry = size_t{32} << 10;
// An entry's share of the hash table, the clock and the allocator's headers.
constexpr size_t kEntryOverhead = 128;

using RowKey = std::pair<uint32_t, RowId>;

struct PackedCell {
  uint64_t column = 0;
  std::string_view value;
};

bool ConsumeCell(std::string_view& packed, PackedCell& cell) {
  return ConsumeVarint(packed, cell.column) && ConsumeSized(packed, cell.value);
}

bool HasColumn(std::string_view packed, uint64_t column) {
  for (PackedCell cell; ConsumeCell(packed, cell);) {
    if (cell.column == column) return true;
  }
  return false;
}

// The fresh cells, and those old ones that they do not replace. Empty if that is too large.
PackedRow Merge(std::string_view fresh, std::string_view old) {
  absl::InlinedVector<std::string_view, 8> pieces = {fresh};
  size_t size = fresh.size();
  PackedCell cell;
  for (std::string_view start = old; ConsumeCell(old, cell); start = old) {
    if (HasColumn(fresh, cell.column)) continue;
    size += pieces.emplace_back(start.substr(0, start.size() - old.size())).size();
  }
  if (size > kLargestEntry) return {};
  auto bytes = std::make_shared_for_overwrite<char[]>(size);
  char* out = bytes.get();
  for (const std::string_view piece : pieces) out = std::ranges::copy(piece, out).out;
  return {std::move(bytes), size};
}

}  // namespace

void PackCell(std::string& packed, int column, std::string_view value) {
  AppendVarint(packed, column);
  AppendSized(packed, value);
}

bool UnpackCells(std::string_view packed, std::span<const int> columns,
                 std::span<std::string_view> values) {
  size_t found = 0;
  for (PackedCell cell; found < columns.size() && ConsumeCell(packed, cell);) {
    const auto wanted = std::ranges::find(columns, static_cast<int>(cell.column));
    if (wanted == columns.end()) continue;
    values[wanted - columns.begin()] = cell.value;
    ++found;
  }
  return found == columns.size();
}

struct alignas(64) RowCache::Shard {
  struct Entry {
    PackedRow row;
    uint64_t since : 63 = 0;
    bool used : 1 = false;  // Since the clock's hand last passed.
  };

  void Store(const TableHome& table, RowId id, uint64_t tick, std::string_view packed,
             size_t capacity) {
    const auto [slot, is_new] = entries.try_emplace({table.number, id});
    Entry& entry = slot->second;
    if (is_new) {
      clock.push_back(slot->first);
      bytes += kEntryOverhead;
    }
    const bool outdated = entry.since < table.loaded_at.load();
    bytes -= entry.row.size;
    entry.row = Merge(packed, outdated ? std::string_view() : entry.row.view());
    entry.since = std::max<uint64_t>(entry.since, tick);
    bytes += entry.row.size;
    while (bytes > capacity) MoveHand();
  }

  // A row that was read again gets another round, so that one pass over a table, in which no row
  // is, pushes out few of the rows that requests keep reading.
  void MoveHand() {
    const RowKey key = clock.front();
    clock.pop_front();
    const auto slot = entries.find(key);
    if (slot->second.used) {
      slot->second.used = false;
      clock.push_back(key);
      return;
    }
    bytes -= slot->second.row.size + kEntryOverhead;
    entries.erase(slot);
  }

  std::mutex mutex;  // Guards the rest.
  absl::flat_hash_map<RowKey, Entry> entries;
  uint64_t last_write = 0;  // A tick.
  uint64_t offers = 0;
  uint64_t hits = 0;
  uint64_t misses = 0;
  size_t bytes = 0;
  std::deque<RowKey> clock;  // Each entry once.
};

RowCache::RowCache(size_t capacity)
    : shard_capacity_(capacity >> kShardBits),
      shards_(std::make_unique<Shard[]>(1 << kShardBits)) {}

RowCache::~RowCache() = default;

void RowCache::SetCapacity(size_t capacity) { shard_capacity_ = capacity >> kShardBits; }

RowCache::Usage RowCache::usage() const {
  Usage usage;
  for (Shard& shard : std::span(shards_.get(), 1 << kShardBits)) {
    const std::lock_guard lock(shard.mutex);
    usage.bytes += shard.bytes;
    usage.hits += shard.hits;
    usage.misses += shard.misses;
  }
  return usage;
}

RowCache::Shard& RowCache::ShardOf(RowId id) const {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return shards_[static_cast<uint64_t>(id) * kGoldenRatio >> (64 - kShardBits)];
}

PackedRow RowCache::Find(const TableHome& table, RowId id, uint64_t tick) {
  Shard& shard = ShardOf(id);
  const std::lock_guard lock(shard.mutex);
  const auto slot = shard.entries.find({table.number, id});
  if (slot == shard.entries.end() || slot->second.since > tick ||
      slot->second.since < table.loaded_at.load()) {
    ++shard.misses;
    return {};
  }
  ++shard.hits;
  slot->second.used = true;
  return slot->second.row;
}

void RowCache::Fill(const TableHome& table, RowId id, uint64_t tick, std::string_view packed,
                    Admission admission) {
  Shard& shard = ShardOf(id);
  const std::lock_guard lock(shard.mutex);
  if (shard.last_write > tick || table.loaded_at.load() > tick) return;
  constexpr uint64_t kOffersPerAdmission = 8;
  const bool is_full = shard.bytes + packed.size() + kEntryOverhead > shard_capacity_;
  if (is_full && admission == Admission::kSometimes && ++shard.offers % kOffersPerAdmission != 0) {
    return;
  }
  shard.Store(table, id, tick, packed, shard_capacity_);
}

void RowCache::Write(const TableHome& table, RowId id, uint64_t tick, std::string_view packed) {
  Shard& shard = ShardOf(id);
  const std::lock_guard lock(shard.mutex);
  shard.last_write = tick;
  shard.Store(table, id, tick, packed, shard_capacity_);
}

}  // namespace rowloom::store
