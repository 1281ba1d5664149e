#include "index/field_writer.h"

#include <algorithm>
#include <future>
#include <tuple>
#include <vector>

#include "index/dictionary.h"
#include "index/postings_writer.h"

namespace rowloom::index {
namespace {

using Term = InvertedRun::Term;

// The terms of the largest run, taken this far apart, divide the work among threads.
constexpr size_t kTermsPerRange = 512;

struct EncodedRange {
  std::string lists;
  DictionaryWriter dictionary;
};

// `parts` are one term's occurrences in several runs.
void Gather(std::span<const Term> parts, PostingList& list) {
  size_t total = 0;
  for (const Term& part : parts) total += part.occurrences.size();
  list.docs.resize(total / 2 + 1);
  list.starts.resize(total / 2 + 1);
  list.positions.resize(total);
  // Writes each value both as a document and as a position, and keeps the right one, because a
  // branch here could not be predicted.
  uint32_t docs = 0;
  uint32_t positions = 0;
  for (const Term& part : parts) {
    for (const uint32_t value : part.occurrences) {
      list.docs[docs] = value & ~InvertedRun::kDocFlag;
      list.starts[docs] = positions;
      list.positions[positions] = value;
      docs += value / InvertedRun::kDocFlag;
      positions += 1 - value / InvertedRun::kDocFlag;
    }
  }
  list.starts[docs] = positions;
  list.docs.resize(docs);
  list.starts.resize(docs + 1);
  list.positions.resize(positions);
}

// Encodes the terms from `first` up to but not including `last`. Null is the end on either side.
EncodedRange EncodeRange(std::span<const InvertedRun> runs, const Term* first, const Term* last,
                         const FieldLengths& lengths) {
  std::vector<Term> terms;
  for (const InvertedRun& run : runs) {
    const auto begin = run.terms.begin();
    const auto end = run.terms.end();
    terms.insert(terms.end(), first == nullptr ? begin : std::lower_bound(begin, end, *first),
                 last == nullptr ? end : std::lower_bound(begin, end, *last));
  }
  // A term's parts go by their first documents.
  std::ranges::sort(terms, [](const Term& a, const Term& b) {
    if (a.key != b.key) return a.key < b.key;
    return std::tie(a.text, a.occurrences.front()) < std::tie(b.text, b.occurrences.front());
  });

  EncodedRange range;
  PostingList list;
  for (std::span<const Term> rest = terms; !rest.empty();) {
    size_t parts = 1;
    while (parts < rest.size() && !(rest.front() < rest[parts])) ++parts;
    Gather(rest.first(parts), list);
    const size_t start = range.lists.size();
    const size_t positions_start = AppendPostings(list, lengths, range.lists);
    range.dictionary.Add(rest.front().text,
                         {.postings = static_cast<uint32_t>(list.docs.size()),
                          .list = {start, positions_start - start},
                          .positions_size = range.lists.size() - positions_start});
    rest = rest.subspan(parts);
  }
  return range;
}

}  // namespace

FieldLayout WriteField(std::span<const InvertedRun> runs, Executor& executor,
                       CheckedFileWriter& out) {
  FieldLayout layout;
  std::vector<Length> all_lengths;
  std::span<const Term> sample;
  for (const InvertedRun& run : runs) {
    all_lengths.insert(all_lengths.end(), run.lengths.begin(), run.lengths.end());
    if (run.terms.size() > sample.size()) sample = run.terms;
  }
  for (const Length length : all_lengths) layout.totals.Add(length);
  layout.lengths = AppendAligned(out, AsBytes<Length>(all_lengths));
  const FieldLengths lengths{all_lengths, layout.totals.AverageLength()};

  std::vector<std::future<EncodedRange>> ranges;
  for (size_t i = 0; i < sample.size(); i += kTermsPerRange) {
    const Term* const first = i == 0 ? nullptr : &sample[i];
    const Term* const last =
        i + kTermsPerRange < sample.size() ? &sample[i + kTermsPerRange] : nullptr;
    ranges.push_back(executor.Submit([=] { return EncodeRange(runs, first, last, lengths); }));
  }
  DictionaryWriter dictionary;
  for (std::future<EncodedRange>& pending : ranges) {
    const EncodedRange range = pending.get();
    dictionary.Append(range.dictionary, AppendAligned(out, range.lists).offset);
  }
  layout.dictionary = dictionary.Finish(out);
  return layout;
}

}  // namespace rowloom::index
