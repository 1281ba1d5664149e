// The tree of the keys that records use, with what is known of their values.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/scalar.h"

namespace rowloom::format {

// Keys are numbered in the order of their first use, so a parent comes before its children.
using KeyId = uint32_t;
inline constexpr KeyId kRecordKey = 0;  // The record itself.

struct Key {
  KeyId parent = kRecordKey;
  std::string name;
  Traits traits = 0;  // Of its values, and of the elements of those that are lists.
  uint64_t first_line = 0;
};

class Keys {
 public:
  size_t size() const { return keys_.size(); }
  const Key& operator[](KeyId id) const { return keys_[id]; }

  // The key with this parent and name, which is added if it is new.
  KeyId Intern(KeyId parent, std::string_view name, uint64_t line);
  void Note(KeyId id, Traits traits) { keys_[id].traits |= traits; }

  // Adds another tree's keys and traits. Returns whether any was new.
  bool Merge(const Keys& other);

 private:
  std::vector<Key> keys_{1};
  std::unordered_map<std::string, KeyId> by_parent_and_name_;
  std::string probe_;
};

}  // namespace rowloom::format
