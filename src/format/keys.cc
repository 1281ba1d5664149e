#include "format/keys.h"

#include "base/bytes.h"

namespace rowloom::format {

KeyId Keys::Intern(KeyId parent, std::string_view name, uint64_t line) {
  probe_ = name;
  AppendFixed(probe_, parent);
  const auto [entry, is_new] = by_parent_and_name_.try_emplace(probe_, keys_.size());
  if (is_new) keys_.push_back({.parent = parent, .name = std::string(name), .first_line = line});
  return entry->second;
}

bool Keys::Merge(const Keys& other) {
  const size_t old_size = size();
  bool new_traits = false;
  std::vector<KeyId> ours(other.size(), kRecordKey);
  for (KeyId id = 1; id < other.size(); ++id) {
    const Key& key = other[id];
    ours[id] = Intern(ours[key.parent], key.name, key.first_line);
    new_traits |= (key.traits & ~keys_[ours[id]].traits) != 0;
    Note(ours[id], key.traits);
  }
  return new_traits || size() > old_size;
}

}  // namespace rowloom::format
