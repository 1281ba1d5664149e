#include "search/count.h"

#include <algorithm>
#include <functional>

namespace rowloom::search {
namespace {

// Rough times, in units of setting one posting's bit.
constexpr double kProbeTime = 2;
constexpr double kWordTime = 0.2;
constexpr double kPhraseTime = 10;

const uint64_t* BitsOf(const Matcher& matcher) {
  return matcher.is_phrase() ? nullptr : matcher.lead().bits();
}

double TimeToRead(const Matcher& matcher) {
  return matcher.lead().size() * (matcher.is_phrase() ? kPhraseTime : 1);
}

bitmap::Bitset UnionOf(const Group& group, uint32_t documents) {
  bitmap::Bitset matches(documents);
  const std::span<uint64_t> words = matches.words();
  Candidates block;
  for (Matcher* const matcher : group) {
    if (const uint64_t* const bits = BitsOf(*matcher)) {
      std::transform(words.begin(), words.end(), bits, words.begin(), std::bit_or());
      continue;
    }
    for (uint32_t i = 0; i < matcher->lead().blocks(); ++i) {
      matcher->Read(i, nullptr, 0, block);
      for (const index::Doc doc : block.span()) matches.Set(doc);
    }
  }
  return matches;
}

// Whether the first matcher's list is its own count.
bool NeedsNoChecks(const PartQuery& query) {
  return query.groups.size() == 1 && query.excluded.empty() && query.allowed == nullptr &&
         !query.groups.front().front()->is_phrase();
}

// Reads each matcher of the first group in turn, and looks its documents up in the others. A
// document counts for the first matcher that has it.
uint64_t CountByProbing(PartQuery& query) {
  const Group& leads = query.groups.front();
  const bool skip_first = NeedsNoChecks(query);
  uint64_t count = skip_first ? leads.front()->lead().size() : 0;
  Candidates block;
  for (size_t lead = skip_first ? 1 : 0; lead < leads.size(); ++lead) {
    for (Matcher& matcher : query.matchers) matcher.Rewind();
    for (uint32_t i = 0; i < leads[lead]->lead().blocks(); ++i) {
      leads[lead]->Read(i, query.allowed, 0, block);
      for (const Group& group : std::span(query.groups).subspan(1)) KeepIfAny(group, block);
      KeepIfNone(std::span(leads).first(lead), block);
      KeepIfNone(query.excluded, block);
      count += block.size;
    }
  }
  return count;
}

bool ProbingIsFaster(const PartQuery& query) {
  const double words = index::WordCount(query.segment->size()) * kWordTime;
  double with_bitsets = words;
  size_t others = 0;
  const auto add = [&](const Group& group) {
    with_bitsets += group.empty() ? 0 : words;
    others += group.size();
    for (const Matcher* const matcher : group) {
      with_bitsets += BitsOf(*matcher) != nullptr ? words : TimeToRead(*matcher);
    }
  };
  std::ranges::for_each(query.groups, add);
  add(query.excluded);

  const Group& leads = query.groups.front();
  others -= leads.size();
  double with_probes = 0;
  for (size_t i = NeedsNoChecks(query) ? 1 : 0; i < leads.size(); ++i) {
    // Each probe leaves fewer documents for the next group, but not for the next matcher of a
    // union.
    const size_t probes = i + std::min<size_t>(others, 2);
    with_probes += TimeToRead(*leads[i]) + leads[i]->lead().size() * kProbeTime * probes;
  }
  return with_probes <= with_bitsets;
}

}  // namespace

bitmap::Bitset AllMatches(PartQuery& query) {
  const uint32_t documents = query.segment->size();
  bitmap::Bitset matches = query.groups.empty() ? bitmap::Bitset(documents, true)
                                                : UnionOf(query.groups.front(), documents);
  const std::span<uint64_t> words = matches.words();
  const auto combine = [words](const uint64_t* other, auto operation) {
    std::transform(words.begin(), words.end(), other, words.begin(), operation);
  };
  for (size_t i = 1; i < query.groups.size(); ++i) {
    const Group& group = query.groups[i];
    if (group.size() == 1 && BitsOf(*group.front()) != nullptr) {
      combine(BitsOf(*group.front()), std::bit_and());
    } else {
      combine(UnionOf(group, documents).words().data(), std::bit_and());
    }
  }
  if (!query.excluded.empty()) {
    combine(UnionOf(query.excluded, documents).words().data(),
            [](uint64_t word, uint64_t excluded) { return word & ~excluded; });
  }
  if (query.allowed != nullptr) combine(query.allowed, std::bit_and());
  return matches;
}

uint64_t CountMatches(PartQuery& query) {
  if (!query.groups.empty()) {
    // The longest list goes first, where it needs the fewest probes.
    std::ranges::sort(query.groups.front(), std::greater(),
                      [](const Matcher* matcher) { return matcher->lead().size(); });
    if (ProbingIsFaster(query)) return CountByProbing(query);
  }
  return AllMatches(query).Count();
}

}  // namespace rowloom::search
