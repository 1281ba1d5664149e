#include "search/oracle.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "search/query.h"
#include "support/status.h"
#include "text/tokenizer.h"

namespace rowloom::test {
namespace {

using search::Clause;
using search::Occur;
using search::Term;
using Text = std::vector<Oracle::Token>;

constexpr size_t kCap = 65535;  // On lengths and frequencies.

Text Analyze(const std::vector<std::string>& strings, text::Tokenizer& tokenizer) {
  Text tokens;
  int position = 0;
  for (const std::string& string : strings) {
    for (const text::Token& token : tokenizer.Split(string)) {
      tokens.push_back({std::string(tokenizer.Stem(token.text)), position++, token.joined});
    }
    position += 1000;
  }
  return tokens;
}

bool Is(const Oracle::Token& token, const Term& term) {
  return token.term == term.text || (!term.prefix.empty() && token.term.starts_with(term.prefix));
}

size_t Occurrences(const Text& text, const Term& term) {
  return std::ranges::count_if(text, [&](const auto& token) { return Is(token, term); });
}

float ExactFrequency(const Text& text, const std::vector<Term>& terms) {
  size_t count = 0;
  for (size_t start = 0; start + terms.size() <= text.size(); ++start) {
    bool all = true;
    for (int i = 0; all && i < std::ssize(terms); ++i) {
      const Oracle::Token& token = text[start + i];
      all = Is(token, terms[i]) && token.position == text[start].position + i &&
            (token.joined || !terms[i].joined);
    }
    count += all ? 1 : 0;
  }
  return std::min(count, kCap);
}

// Of the tightest match whose earliest implied start is `start`, if there is one.
std::optional<int> SpreadAt(const Text& text, const std::vector<Term>& terms, int start) {
  std::vector<bool> taken(text.size());
  std::vector<int> starts;
  for (int i = 0; i < std::ssize(terms); ++i) {
    size_t at = 0;
    while (at < text.size() &&
           (taken[at] || text[at].position - i < start || !Is(text[at], terms[i]))) {
      ++at;
    }
    if (at == text.size()) return std::nullopt;
    taken[at] = true;
    starts.push_back(text[at].position - i);
  }
  if (std::ranges::min(starts) != start) return std::nullopt;
  return std::ranges::max(starts) - start;
}

float Frequency(const Text& text, const Clause& clause) {
  if (clause.slop == 0) return ExactFrequency(text, clause.terms);
  size_t most = kCap;
  for (const Term& term : clause.terms) most = std::min(most, Occurrences(text, term));
  if (most == 0) return 0;
  float frequency = 0;
  for (int start = -std::ssize(clause.terms); start <= text.back().position; ++start) {
    const std::optional<int> spread = SpreadAt(text, clause.terms, start);
    if (spread && *spread <= int64_t{clause.slop}) frequency += 1 / static_cast<float>(1 + *spread);
  }
  return std::min<float>(frequency, most);
}

// A clause in one field.
struct Leaf {
  size_t clause;
  size_t field;
  double weight = 0;
  float average_length = 1;
};

void Weigh(const Clause& clause, const std::vector<const Text*>& texts, Leaf& leaf) {
  double tokens = 0;
  for (const Text* const text : texts) tokens += std::min(text->size(), kCap);
  leaf.average_length = tokens / texts.size();
  double idf = 0;
  for (const Term& term : clause.terms) {
    const double with =
        std::ranges::count_if(texts, [&](const Text* text) { return Occurrences(*text, term); });
    if (with == 0) return;
    idf += std::log1p((texts.size() - with + 0.5) / (with + 0.5));
  }
  leaf.weight = clause.occur == Occur::kExcluded ? 0 : idf * clause.boost;
}

int Points(float weight, float frequency, float length, float average_length) {
  constexpr float k1 = 1.2F;
  constexpr float b = 0.75F;
  const float norm = k1 * (1 - b) + k1 * b / average_length * length;
  return static_cast<int>(weight / (1 + norm / frequency)) + 1;
}

bool Satisfies(const search::Query& query, const std::vector<bool>& has) {
  bool wants_optional = false;
  bool has_positive = false;
  for (size_t i = 0; i < query.size(); ++i) {
    if (query[i].occur == (has[i] ? Occur::kExcluded : Occur::kRequired)) return false;
    wants_optional |= query[i].occur == Occur::kOptional;
    has_positive |= has[i];
  }
  return has_positive || !wants_optional;
}

}  // namespace

Oracle::Oracle(const std::map<RowId, Video>& videos, Analyzer analyzer) : analyzer_(analyzer) {
  text::Tokenizer tokenizer(analyzer);
  for (const auto& [id, video] : videos) {
    documents_.push_back({id,
                          video,
                          {Analyze({video.title()}, tokenizer), Analyze({video.uname()}, tokenizer),
                           Analyze({video.labels().begin(), video.labels().end()}, tokenizer)}});
  }
}

std::vector<Hit> Oracle::Rank(const SearchRequest& request, const VideoFilter& filter) const {
  const std::optional<search::Query> query =
      Must(search::ParseQuery(request, kTextFields, analyzer_));
  if (!query.has_value()) return {};
  std::vector<Leaf> leaves;
  double total_weight = 0;
  for (size_t clause = 0; clause < query->size(); ++clause) {
    for (size_t field = 0; field < kTextFields.size(); ++field) {
      if ((*query)[clause].field.value_or(field) != field) continue;
      std::vector<const Text*> texts;
      for (const Document& document : documents_) {
        if (!document.fields[field].empty()) texts.push_back(&document.fields[field]);
      }
      Weigh((*query)[clause], texts, leaves.emplace_back(Leaf{clause, field}));
      total_weight += leaves.back().weight;
    }
  }
  const double scale = total_weight == 0 ? 1 : std::exp2(22 - std::floor(std::log2(total_weight)));

  std::vector<Hit> hits;
  for (const Document& document : documents_) {
    if (!filter(document.video)) continue;
    std::vector<bool> has(query->size());
    int points = 0;
    for (const Leaf& leaf : leaves) {
      const Text& text = document.fields[leaf.field];
      const float frequency = Frequency(text, (*query)[leaf.clause]);
      if (frequency == 0) continue;
      has[leaf.clause] = true;
      points +=
          Points(leaf.weight * scale, frequency, std::min(text.size(), kCap), leaf.average_length);
    }
    if (Satisfies(*query, has)) hits.push_back({document.id, static_cast<float>(points / scale)});
  }
  std::ranges::sort(hits, {}, [](const Hit& hit) { return std::pair(-hit.score, hit.id); });
  return hits;
}

}  // namespace rowloom::test
