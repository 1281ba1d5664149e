#include "attribute/key_set.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "base/bytes.h"
#include "base/hash.h"

namespace rowloom::attribute {
namespace {

uint32_t HashOf(std::string_view key) { return static_cast<uint32_t>(StableHash(key)); }

struct Sortable {
  uint64_t head;  // Eight bytes of the key, which decide most comparisons without a look at it.
  uint32_t code;
};

// Sorts keys that agree on their first `depth` bytes.
void Sort(const KeySet& keys, std::span<Sortable> items, size_t depth) {
  constexpr size_t kDeepest = 64;
  const auto key_of = [&](const Sortable& item) { return keys.key(item.code); };
  if (items.size() < 16 || depth == kDeepest) {
    std::ranges::sort(items, {}, key_of);
    return;
  }
  for (Sortable& item : items) {
    std::array<char, 8> head{};
    const std::string_view key = key_of(item);
    if (depth < key.size()) key.copy(head.data(), head.size(), depth);
    item.head = LoadBigEndian64(head.data());
  }
  std::ranges::sort(items, {}, &Sortable::head);
  for (size_t start = 0, end = 1; start < items.size(); start = end++) {
    while (end < items.size() && items[end].head == items[start].head) ++end;
    if (end - start > 1) Sort(keys, items.subspan(start, end - start), depth + 8);
  }
}

}  // namespace

uint32_t KeySet::CodeOf(std::string_view key) {
  if (slots_.empty()) {
    const auto order = size() == 0 ? std::strong_ordering::greater : key <=> this->key(size() - 1);
    if (std::is_gt(order)) return Append(key);
    if (std::is_eq(order)) return size() - 1;
  }
  if (2 * size_t{size()} >= slots_.size()) Grow();
  const uint32_t hash = HashOf(key);
  Slot& slot = Probe(key, hash);
  if (slot.code_plus_one == 0) slot = {hash, Append(key) + 1};
  return slot.code_plus_one - 1;
}

void KeySet::Prefetch(std::span<const std::string_view, kPrefetched> keys) const {
  std::array<uint32_t, kPrefetched> hashes;
  std::array<uint32_t, kPrefetched> codes{};
  const size_t mask = slots_.size() - 1;
  for (size_t i = 0; i < kPrefetched; ++i) {
    hashes[i] = HashOf(keys[i]);
    __builtin_prefetch(&slots_[hashes[i] & mask]);
  }
  for (size_t i = 0; i < kPrefetched; ++i) {
    for (size_t at = hashes[i]; slots_[at & mask].code_plus_one != 0; ++at) {
      if (slots_[at & mask].hash != hashes[i]) continue;
      codes[i] = slots_[at & mask].code_plus_one - 1;
      __builtin_prefetch(&ends_[codes[i]]);
      break;
    }
  }
  for (const uint32_t code : codes) __builtin_prefetch(bytes_.data() + ends_[code]);
}

uint32_t KeySet::Append(std::string_view key) {
  ends_.push_back(bytes_.append(key).size());
  return size() - 1;
}

KeySet::Slot& KeySet::Probe(std::string_view key, uint32_t hash) {
  for (size_t at = hash;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.code_plus_one == 0) return slot;
    if (slot.hash == hash && this->key(slot.code_plus_one - 1) == key) return slot;
  }
}

void KeySet::Grow() {
  std::vector<Slot> old(std::bit_ceil(3 * size_t{size()} + 64));
  old.swap(slots_);
  if (old.empty()) {
    for (uint32_t code = 0; code < size(); ++code) old.push_back({HashOf(key(code)), code + 1});
  }
  for (const Slot& slot : old) {
    if (slot.code_plus_one == 0) continue;
    size_t at = slot.hash;
    while (slots_[at & (slots_.size() - 1)].code_plus_one != 0) ++at;
    slots_[at & (slots_.size() - 1)] = slot;
  }
}

std::vector<uint32_t> KeySet::SortedCodes() const {
  std::vector<uint32_t> codes(size());
  std::iota(codes.begin(), codes.end(), 0);
  if (slots_.empty()) return codes;
  std::vector<Sortable> items(size());
  for (const uint32_t code : codes) items[code].code = code;
  Sort(*this, items, 0);
  std::ranges::transform(items, codes.begin(), &Sortable::code);
  return codes;
}

}  // namespace rowloom::attribute
