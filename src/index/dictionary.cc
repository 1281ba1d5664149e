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

absl::StatusOr<bool> Dictionary::ScanBlock(size_t block, std::string_view first,
                                           Visitor visit) const {
  ASSIGN_OR_RETURN(
      const auto starts,
      file_.ReadArray<TermBlockStart>(layout_.starts.offset + block * sizeof(TermBlockStart), 2));
  ASSIGN_OR_RETURN(std::string_view in, file_.Read(layout_.terms.offset + starts[0].terms,
                                                   starts[1].terms - starts[0].terms));
  std::string term;
  TermEntry entry{.list = {.offset = starts[0].list}};
  while (!in.empty()) {
    entry.list.offset += entry.list.size + entry.positions_size;
    uint64_t shared = 0;
    uint64_t postings = 0;
    std::string_view rest;
    if (!ConsumeVarint(in, shared) || shared > term.size() || !ConsumeSized(in, rest) ||
        !ConsumeVarint(in, postings) || !ConsumeVarint(in, entry.list.size) ||
        !ConsumeVarint(in, entry.positions_size)) {
      return file_.Damaged("a term is cut short");
    }
    entry.postings = postings;
    term.erase(shared).append(rest);
    if (term >= first && !visit(term, entry)) return false;
  }
  return true;
}

absl::Status Dictionary::Scan(std::string_view first, Visitor visit) const {
  ASSIGN_OR_RETURN(const auto keys, ReadExtent<uint64_t>(file_, layout_.keys));
  // Finds the first block that starts after `first`. Only a tie of keys needs the block's term.
  const uint64_t key = TermKey(first);
  size_t low = 0;
  for (size_t high = keys.size(); low < high;) {
    const size_t middle = low + (high - low) / 2;
    bool after = keys[middle] > key;
    if (keys[middle] == key) {
      RETURN_IF_ERROR(ScanBlock(middle, "", [&](std::string_view term, const TermEntry&) {
                        after = term > first;
                        return false;
                      }).status());
    }
    high = after ? middle : high;
    low = after ? low : middle + 1;
  }
  for (size_t block = low == 0 ? 0 : low - 1; block < keys.size(); ++block) {
    ASSIGN_OR_RETURN(const bool more, ScanBlock(block, first, visit));
    if (!more) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<TermEntry>> Dictionary::Find(std::string_view term) const {
  std::optional<TermEntry> found;
  RETURN_IF_ERROR(Scan(term, [&](std::string_view next, const TermEntry& entry) {
    if (next == term) found = entry;
    return false;
  }));
  return found;
}

absl::StatusOr<std::vector<TermEntry>> Dictionary::FindPrefix(std::string_view prefix) const {
  std::vector<TermEntry> found;
  RETURN_IF_ERROR(Scan(prefix, [&](std::string_view next, const TermEntry& entry) {
    if (!next.starts_with(prefix)) return false;
    found.push_back(entry);
    return true;
  }));
  return found;
}

}  // namespace rowloom::index
