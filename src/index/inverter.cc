#include "index/inverter.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "index/dictionary.h"

namespace rowloom::index {
namespace {

// A stored position is up to twice as large, and must stay clear of kDocFlag.
constexpr uint64_t kMaxPosition = 1 << 29;

}  // namespace

inline size_t TermTable::Home(uint64_t head, std::string_view term) const {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  uint64_t hash = head * kOdd;
  for (size_t at = 8; at < term.size(); at += 8) {
    hash = (std::rotl(hash, 29) ^ LoadFixed<uint64_t>(&term[std::min(at, term.size() - 8)])) * kOdd;
  }
  return hash >> (64 - bits_);
}

inline uint32_t TermTable::Intern(std::string_view term) {
  const size_t spare_bits = 8 * (8 - std::min<size_t>(term.size(), 8));
  const uint64_t head = LoadFixed<uint64_t>(term.data()) & (~uint64_t{0} >> spare_bits);
  for (size_t i = Home(head, term);; i = (i + 1) & (slots_.size() - 1)) {
    Slot& slot = slots_[i];
    if (slot.head == head && slot.size == term.size() &&
        (term.size() <= 8 || this->term(slot.number) == term)) {
      return slot.number;
    }
    if (slot.size == 0) return Insert(slot, head, term);
  }
}

uint32_t TermTable::Insert(Slot& slot, uint64_t head, std::string_view term) {
  slot = {.head = head, .size = static_cast<uint32_t>(term.size()), .number = size()};
  text_.insert(text_.end(), term.begin(), term.end());
  starts_.push_back(text_.size());
  if (size() > slots_.size() / 2) {
    bits_ += 2;
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(size_t{1} << bits_))) {
      if (old.size == 0) continue;
      size_t i = Home(old.head, this->term(old.number));
      while (slots_[i].size != 0) i = (i + 1) & (slots_.size() - 1);
      slots_[i] = old;
    }
  }
  return size() - 1;
}

inline uint32_t Inverter::TermOf(std::string_view word) {
  if (!tokenizer_.stems()) return terms_.Intern(word);
  const uint32_t number = words_.Intern(word);
  if (number == term_of_word_.size()) term_of_word_.push_back(terms_.Intern(tokenizer_.Stem(word)));
  return term_of_word_[number];
}

absl::Status Inverter::Add(std::span<const Value> strings) {
  const Doc doc = first_ + ends_.size();
  uint64_t position = 0;
  for (const Value& value : strings) {
    const std::span<const text::Token> tokens = tokenizer_.Split(std::get<std::string_view>(value));
    if (position + tokens.size() > kMaxPosition) {
      return InvalidArgument("the text takes more than ", kMaxPosition, " positions");
    }
    for (const text::Token& token : tokens) {
      const uint32_t term = TermOf(token.text);
      if (term == tallies_.size()) tallies_.emplace_back();
      Tally& tally = tallies_[term];
      const uint32_t is_first = std::exchange(tally.last_doc, doc) != doc ? 1 : 0;
      tally.size += 1 + is_first;
      const uint32_t stored = token.single ? CharacterPosition(position, token.joined) : position;
      occurrences_.push_back({term, stored | (is_first * InvertedRun::kDocFlag)});
      ++position;
    }
    position += kElementGap;
  }
  ends_.push_back(occurrences_.size());
  return absl::OkStatus();
}

// A counting sort by term, which keeps each term's documents and positions in order.
InvertedRun Inverter::Finish() && {
  InvertedRun run;
  size_t total = 0;
  for (const Tally& tally : tallies_) total += tally.size;
  run.occurrences.resize(total);
  run.terms.reserve(terms_.size());
  std::vector<uint32_t*> next(terms_.size());
  uint32_t* start = run.occurrences.data();
  for (uint32_t term = 0; term < terms_.size(); start += tallies_[term++].size) {
    const std::string_view text = terms_.term(term);
    run.terms.push_back({TermKey(text), text, {start, tallies_[term].size}});
    next[term] = start;
  }

  size_t at = 0;
  Doc doc = first_;
  for (const size_t end : ends_) {
    run.lengths.push_back(std::min<size_t>(end - at, kMaxLength));
    for (; at < end; ++at) {
      const auto [term, position] = occurrences_[at];
      uint32_t* out = next[term];
      *out = doc | InvertedRun::kDocFlag;  // Overwritten unless this is the document's first.
      out += position / InvertedRun::kDocFlag;
      *out = position & ~InvertedRun::kDocFlag;
      next[term] = out + 1;
    }
    ++doc;
  }
  std::sort(run.terms.begin(), run.terms.end());
  run.text = std::move(terms_).TakeText();
  return run;
}

}  // namespace rowloom::index
