#include "index/dictionary.h"

#include <algorithm>
#include <array>

namespace rowloom::index {

uint64_t TermKey(std::string_view term) {
  std::array<char, sizeof(uint64_t)> bytes{};
  term.copy(bytes.data(), bytes.size());
  return LoadBigEndian64(bytes.data());
}

void DictionaryWriter::Add(std::string_view term, const TermEntry& entry) {
  if (room_ == 0) {
    room_ = kTermsPerBlock;
    previous_.clear();
    keys_.push_back(TermKey(term));
    starts_.push_back({.terms = terms_.size(), .list = entry.list.offset});
  }
  --room_;
  const size_t shared = std::ranges::mismatch(term, previous_).in1 - term.begin();
  AppendVarint(terms_, shared);
  AppendSized(terms_, term.substr(shared));
  AppendVarint(terms_, entry.postings);
  AppendVarint(terms_, entry.list.size);
  AppendVarint(terms_, entry.positions_size);
  previous_ = term;
}

void DictionaryWriter::Append(const DictionaryWriter& later, uint64_t list_offset) {
  for (const TermBlockStart& start : later.starts_) {
    starts_.push_back({.terms = terms_.size() + start.terms, .list = list_offset + start.list});
  }
  keys_.insert(keys_.end(), later.keys_.begin(), later.keys_.end());
  terms_.append(later.terms_);
  room_ = 0;
}

DictionaryLayout DictionaryWriter::Finish(CheckedFileWriter& out) {
  starts_.push_back({.terms = terms_.size()});
  return {.terms = AppendAligned(out, terms_),
          .keys = AppendAligned(out, AsBytes<uint64_t>(keys_)),
          .starts = AppendAligned(out, AsBytes<TermBlockStart>(starts_))};
}

// The entries of one block, in order.
struct Dictionary::Block {
  // False if the entry is cut short.
  [[nodiscard]] bool Next() {
    entry.list.offset += entry.list.size + entry.positions_size;
    uint64_t postings = 0;
    const bool whole = ConsumeVarint(unread, shared) && ConsumeSized(unread, rest) &&
                       ConsumeVarint(unread, postings) && ConsumeVarint(unread, entry.list.size) &&
                       ConsumeVarint(unread, entry.positions_size);
    entry.postings = postings;
    return whole;
  }

  std::string_view unread;
  TermEntry entry;
  uint64_t shared = 0;
  std::string_view rest;
};

absl::StatusOr<Dictionary::Block> Dictionary::ReadBlock(size_t number) const {
  ASSIGN_OR_RETURN(
      const auto starts,
      file_.ReadArray<TermBlockStart>(layout_.starts.offset + number * sizeof(TermBlockStart), 2));
  ASSIGN_OR_RETURN(const std::string_view bytes, file_.Read(layout_.terms.offset + starts[0].terms,
                                                            starts[1].terms - starts[0].terms));
  return Block{.unread = bytes, .entry = {.list = {.offset = starts[0].list}}};
}

absl::StatusOr<size_t> Dictionary::FindBlock(std::string_view term) const {
  ASSIGN_OR_RETURN(const auto keys, ReadExtent<uint64_t>(file_, layout_.keys));
  const uint64_t key = TermKey(term);
  size_t last = 0;  // Bisects without a branch, which could not be predicted.
  for (size_t count = keys.size(); count > 1; count -= count / 2) {
    last += count / 2 & -static_cast<size_t>(keys[last + count / 2] <= key);
  }
  if (last == 0 || keys[last] != key) return last;
  // Only a tie of keys needs the blocks' first terms.
  size_t first = std::ranges::lower_bound(keys.subspan(1), key) - keys.begin() - 1;
  while (first < last) {
    const size_t middle = last - (last - first) / 2;
    ASSIGN_OR_RETURN(Block block, ReadBlock(middle));
    if (!block.Next()) return file_.Damaged("a term is cut short");
    if (block.rest <= term) {
      first = middle;
    } else {
      last = middle - 1;
    }
  }
  return first;
}

// Never spells a term out. One that shares more with the term before it than that one did with the
// prefix compares as that one did, and one that shares less comes after the prefix.
absl::Status Dictionary::Scan(std::string_view prefix, Visitor visit) const {
  ASSIGN_OR_RETURN(size_t number, FindBlock(prefix));
  for (; number < layout_.keys.size / sizeof(uint64_t); ++number) {
    ASSIGN_OR_RETURN(Block block, ReadBlock(number));
    for (size_t matched = 0; !block.unread.empty();) {
      if (!block.Next()) return file_.Damaged("a term is cut short");
      if (block.shared < matched) return absl::OkStatus();
      if (block.shared == matched) {
        const std::string_view wanted = prefix.substr(matched);
        const auto [ours, theirs] = std::ranges::mismatch(block.rest, wanted);
        if (ours != block.rest.end() && theirs != wanted.end() &&
            std::char_traits<char>::lt(*theirs, *ours)) {
          return absl::OkStatus();
        }
        matched += theirs - wanted.begin();
      }
      if (matched == prefix.size() && !visit(block.shared + block.rest.size(), block.entry)) {
        return absl::OkStatus();
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<TermEntry>> Dictionary::Find(std::string_view term) const {
  std::optional<TermEntry> found;
  RETURN_IF_ERROR(Scan(term, [&](size_t size, const TermEntry& entry) {
    if (size == term.size()) found = entry;
    return false;
  }));
  return found;
}

absl::StatusOr<std::vector<TermEntry>> Dictionary::FindPrefix(std::string_view prefix) const {
  std::vector<TermEntry> found;
  RETURN_IF_ERROR(Scan(prefix, [&](size_t, const TermEntry& entry) {
    found.push_back(entry);
    return true;
  }));
  return found;
}

}  // namespace rowloom::index
