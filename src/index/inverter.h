// Turns one field of some consecutive documents into postings by term.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "index/postings.h"
#include "rowloom/record.h"
#include "text/tokenizer.h"

namespace rowloom::index {

struct InvertedRun {
  // Marks a document among the occurrences.
  static constexpr uint32_t kDocFlag = 1U << 31;

  struct Term {
    uint64_t key = 0;  // Its TermKey.
    std::string_view text;
    std::span<const uint32_t> occurrences;  // Each document, followed by its positions.

    friend bool operator<(const Term& a, const Term& b) {
      return a.key != b.key ? a.key < b.key : a.text < b.text;
    }
  };

  std::vector<Term> terms;  // Ascending. They point into the next two members.
  std::vector<char> text;
  std::vector<uint32_t> occurrences;
  std::vector<Length> lengths;  // Of each document.
};

// Numbers distinct terms from 0.
class TermTable {
 public:
  // Loads Tokenizer::kSlack bytes past the end of the term, which must not be empty.
  uint32_t Intern(std::string_view term);

  uint32_t size() const { return starts_.size() - 1; }
  std::string_view term(uint32_t number) const {
    return {&text_[starts_[number]], starts_[number + 1] - starts_[number]};
  }
  // The bytes that term() points into.
  std::vector<char> TakeText() && { return std::move(text_); }

 private:
  // Most terms fit in `head`, and are found without a look at their text.
  struct Slot {
    uint64_t head = 0;
    uint32_t size = 0;  // 0 in an empty slot.
    uint32_t number = 0;
  };

  size_t Home(uint64_t head, std::string_view term) const;
  uint32_t Insert(Slot& slot, uint64_t head, std::string_view term);

  int bits_ = 6;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << bits_);
  std::vector<char> text_;
  std::vector<size_t> starts_ = {0};
};

class Inverter {
 public:
  Inverter(Analyzer analyzer, Doc first) : tokenizer_(analyzer), first_(first) {}

  // Adds the next document, with the field's strings. InvalidArgument if positions run out.
  absl::Status Add(std::span<const Value> strings);

  InvertedRun Finish() &&;

 private:
  struct Occurrence {
    uint32_t term;
    uint32_t position;  // With kDocFlag on a term's first in a document.
  };
  struct Tally {
    uint32_t size = 0;  // Of the term's occurrences.
    Doc last_doc = kNoDoc;
  };

  uint32_t TermOf(std::string_view word);

  text::Tokenizer tokenizer_;
  Doc first_;
  TermTable terms_;
  // Stemming is slow, so it happens once for each distinct word.
  TermTable words_;
  std::vector<uint32_t> term_of_word_;
  std::vector<Tally> tallies_;  // By term.
  std::vector<Occurrence> occurrences_;
  std::vector<size_t> ends_;  // Of each document's occurrences.
};

}  // namespace rowloom::index
