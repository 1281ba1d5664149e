#include "format/keys.h"

#include <algorithm>

#include "base/bytes.h"
#include "format/json_text.h"

namespace rowloom::format {
namespace {

constexpr size_t kMaxWords = 3;
constexpr size_t kMaxWordBytes = 32;

bool HasWord(const Key& key, std::string_view text) {
  return std::ranges::find(key.words, text, &Example::text) != key.words.end();
}

void AddWord(Key& key, std::string_view text, uint64_t line, std::string_view file = {}) {
  key.traits |= trait::kText;
  if (HasWord(key, text)) return;
  // Digits that no number can hold, as in 007, are a code and not a stray word.
  const bool is_code = !text.empty() && text.find_first_not_of("+0123456789") == text.npos;
  if (is_code || key.words.size() == kMaxWords || text.size() > kMaxWordBytes) {
    key.traits |= trait::kProse;
  } else {
    key.words.push_back({std::string(text), line, std::string(file)});
  }
}

}  // namespace

KeyId Keys::Intern(KeyId parent, std::string_view name, uint64_t line) {
  probe_ = name;
  AppendFixed(probe_, parent);
  const auto [entry, is_new] = by_parent_and_name_.try_emplace(probe_, keys_.size());
  if (is_new) keys_.push_back({.parent = parent, .name = std::string(name), .first_line = line});
  return entry->second;
}

void Keys::NoteString(KeyId id, std::string_view text, uint64_t line) {
  if (ParseNonFinite(text)) return Note(id, trait::kNonFinite);
  AddWord(keys_[id], text, line);
}

void Keys::NoteCell(KeyId id, std::string_view text, Notation notation, uint64_t line) {
  Key& key = keys_[id];
  if (HasWord(key, text)) return;
  const Traits traits = ParseScalar(text, notation).traits;
  if (traits == trait::kText && !IsFormattedNumber(text)) return AddWord(key, text, line);
  key.traits |= traits;
  constexpr Traits kDoubtful = trait::kText | trait::kComma | trait::kMaybeGrouped;
  if (!key.formatted && (traits & kDoubtful) != 0) key.formatted = {std::string(text), line};
}

bool Keys::Merge(const Keys& other, std::string_view file) {
  const size_t old_size = size();
  bool new_traits = false;
  std::vector<KeyId> ids(other.size(), kRecordKey);
  for (KeyId id = 1; id < other.size(); ++id) {
    const Key& theirs = other[id];
    ids[id] = Intern(ids[theirs.parent], theirs.name, theirs.first_line);
    Key& ours = keys_[ids[id]];
    new_traits |= (theirs.traits & ~ours.traits) != 0;
    ours.traits |= theirs.traits;
    for (const Example& word : theirs.words) AddWord(ours, word.text, word.line, file);
    if (theirs.formatted && !ours.formatted) {
      ours.formatted = theirs.formatted;
      ours.formatted->file = file;
    }
  }
  return new_traits || size() > old_size;
}

}  // namespace rowloom::format
