#include "search/prefix.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "index/cursor.h"
#include "index/postings_writer.h"

namespace rowloom::search {
namespace {

using index::Doc;
using index::Postings;

// Calls `visit(doc, rank, frequency)` for each posting.
template <typename Visit>
void ForEachPosting(const Postings& postings, Visit visit) {
  index::BlockArray<Doc> docs;
  index::BlockArray<uint32_t> frequencies;
  for (uint32_t block = 0; block < postings.blocks(); ++block) {
    const uint32_t size = index::ReadDocs(postings, block, docs);
    index::ReadFrequencies(postings, block, frequencies);
    for (uint32_t i = 0; i < size; ++i)
      visit(docs[i], block * index::kBlockSize + i, frequencies[i]);
  }
}

// For lists that together cover much of the segment.
index::PostingList MergeByCounting(std::span<const Postings> lists, uint32_t documents,
                                   bool with_positions) {
  std::vector<uint32_t> frequencies(documents);
  for (const Postings& postings : lists) {
    ForEachPosting(postings,
                   [&](Doc doc, uint32_t, uint32_t frequency) { frequencies[doc] += frequency; });
  }
  index::PostingList merged{.starts = {0}};
  for (Doc doc = 0; doc < documents; ++doc) {
    if (frequencies[doc] == 0) continue;
    merged.docs.push_back(doc);
    merged.starts.push_back(merged.starts.back() +
                            std::exchange(frequencies[doc], merged.starts.back()));
  }
  if (!with_positions) return merged;

  std::vector<uint32_t>& next = frequencies;  // Now where each document's positions go.
  merged.positions.resize(merged.starts.back());
  for (const Postings& postings : lists) {
    ForEachPosting(postings, [&](Doc doc, uint32_t rank, uint32_t frequency) {
      const index::Positions positions = postings.positions(rank);
      for (uint32_t i = 0; i < frequency; ++i) merged.positions[next[doc]++] = positions[i];
    });
  }
  const auto all = merged.positions.begin();
  for (size_t i = 0; i < merged.docs.size(); ++i)
    std::sort(all + merged.starts[i], all + merged.starts[i + 1]);
  return merged;
}

index::PostingList MergeBySorting(std::span<const Postings> lists, bool with_positions) {
  // A document in the high half, and one of its positions or a frequency in the low half.
  std::vector<uint64_t> entries;
  for (const Postings& postings : lists) {
    ForEachPosting(postings, [&](uint64_t doc, uint32_t rank, uint32_t frequency) {
      if (!with_positions) return entries.push_back(doc << 32 | frequency);
      const index::Positions positions = postings.positions(rank);
      for (uint32_t i = 0; i < frequency; ++i) entries.push_back(doc << 32 | positions[i]);
    });
  }
  std::ranges::sort(entries);
  index::PostingList merged{.starts = {0}};
  for (const uint64_t entry : entries) {
    if (merged.docs.empty() || merged.docs.back() != entry >> 32) {
      merged.docs.push_back(entry >> 32);
      merged.starts.push_back(merged.starts.back());
    }
    const auto low = static_cast<uint32_t>(entry);
    merged.starts.back() += with_positions ? 1 : low;
    if (with_positions) merged.positions.push_back(low);
  }
  return merged;
}

}  // namespace

absl::StatusOr<Postings> MergePrefix(const index::Segment& segment, size_t field, const Term& term,
                                     index::WithPositions positions, std::string& storage) {
  const index::Dictionary dictionary = segment.dictionary(field);
  ASSIGN_OR_RETURN(std::vector<index::TermEntry> entries, dictionary.FindPrefix(term.prefix));
  // running* must find "running", which is indexed as "run".
  if (!term.text.starts_with(term.prefix)) {
    ASSIGN_OR_RETURN(const std::optional<index::TermEntry> stem, dictionary.Find(term.text));
    if (stem.has_value()) entries.push_back(*stem);
  }
  std::vector<Postings> lists;
  uint64_t total = 0;
  for (const index::TermEntry& entry : entries) {
    ASSIGN_OR_RETURN(lists.emplace_back(), segment.Read(entry, positions));
    total += entry.postings;
  }
  if (lists.size() <= 1) return lists.empty() ? Postings() : lists.front();

  const bool with_positions = positions == index::WithPositions::kYes;
  const index::PostingList merged = total > segment.size() / 64
                                        ? MergeByCounting(lists, segment.size(), with_positions)
                                        : MergeBySorting(lists, with_positions);
  ASSIGN_OR_RETURN(const std::span<const index::Length> lengths, segment.Lengths(field));
  const size_t positions_start =
      index::AppendPostings(merged, {lengths, segment.totals(field).AverageLength()}, storage);
  storage.append(CheckedFile::kSlack, '\0');
  return Postings(storage.data(), storage.data() + positions_start, merged.docs.size(),
                  segment.size());
}

}  // namespace rowloom::search
