// The tree of the keys that records use, with what is known of their values.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/scalar.h"

namespace rowloom::format {

// Keys are numbered in the order of their first use, so a parent comes before its children.
using KeyId = uint32_t;
inline constexpr KeyId kRecordKey = 0;  // The record itself.

// A value of the input, for a message.
struct Example {
  std::string text;
  uint64_t line = 0;
  std::string file;  // Known once its tree is merged into another.
};

struct Key {
  KeyId parent = kRecordKey;
  Traits traits = 0;  // Of its values, and of the elements of those that are lists.
  std::string name;
  uint64_t first_line = 0;
  // Its distinct texts, such as "n/a", until there are enough to make it trait::kProse.
  std::vector<Example> words;
  // Its first cell that another Notation would read as a number, or as another number.
  std::optional<Example> formatted;
};

class Keys {
 public:
  size_t size() const { return keys_.size(); }
  const Key& operator[](KeyId id) const { return keys_[id]; }

  // The key with this parent and name, which is added if it is new.
  KeyId Intern(KeyId parent, std::string_view name, uint64_t line);

  void Note(KeyId id, Traits traits) { keys_[id].traits |= traits; }
  void NoteString(KeyId id, std::string_view text, uint64_t line);
  void NoteCell(KeyId id, std::string_view text, Notation notation, uint64_t line);

  // Adds the keys and traits of a tree from `file`. Returns whether any was new.
  bool Merge(const Keys& other, std::string_view file);

 private:
  std::vector<Key> keys_{1};
  std::unordered_map<std::string, KeyId> by_parent_and_name_;
  std::string probe_;
};

}  // namespace rowloom::format
