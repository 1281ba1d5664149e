// The tokenizer's knowledge of English.

#include <libstemmer.h>

#include <algorithm>
#include <array>

#include "text/tokenizer.h"

namespace rowloom::text {
namespace {

// Determiners, pronouns, prepositions, conjunctions, auxiliary verbs and the commonest adverbs.
constexpr auto kStopWords = std::to_array<std::string_view>(
    {"a",          "about",     "above",  "after", "again", "against", "all",     "also",
     "am",         "an",        "and",    "any",   "are",   "as",      "at",      "be",
     "because",    "been",      "before", "being", "below", "between", "both",    "but",
     "by",         "can",       "could",  "did",   "do",    "does",    "doing",   "down",
     "during",     "each",      "few",    "for",   "from",  "further", "had",     "has",
     "have",       "having",    "he",     "her",   "here",  "hers",    "herself", "him",
     "himself",    "his",       "how",    "i",     "if",    "in",      "into",    "is",
     "it",         "its",       "itself", "may",   "me",    "might",   "more",    "most",
     "must",       "my",        "myself", "no",    "nor",   "not",     "of",      "off",
     "on",         "once",      "only",   "or",    "other", "our",     "ours",    "ourselves",
     "out",        "over",      "own",    "same",  "shall", "she",     "should",  "so",
     "some",       "such",      "than",   "that",  "the",   "their",   "theirs",  "them",
     "themselves", "then",      "there",  "these", "they",  "this",    "those",   "through",
     "to",         "too",       "under",  "until", "up",    "upon",    "very",    "was",
     "we",         "were",      "what",   "when",  "where", "which",   "while",   "who",
     "whom",       "why",       "will",   "with",  "would", "you",     "your",    "yours",
     "yourself",   "yourselves"});
static_assert(std::ranges::is_sorted(kStopWords));

}  // namespace

void Tokenizer::DeleteStemmer::operator()(sb_stemmer* stemmer) const { sb_stemmer_delete(stemmer); }

std::string_view Tokenizer::Stem(std::string_view word) {
  if (!stems()) return word;
  if (stemmer_ == nullptr) stemmer_.reset(sb_stemmer_new("english", "UTF_8"));
  const sb_symbol* const stem =
      sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  const size_t size = sb_stemmer_length(stemmer_.get());
  stem_.assign(reinterpret_cast<const char*>(stem), size).append(kSlack, ' ');
  return std::string_view(stem_).substr(0, size);
}

bool Tokenizer::IsStopWord(std::string_view word) const {
  return analyzer_ == Analyzer::kEnglish && std::ranges::binary_search(kStopWords, word);
}

}  // namespace rowloom::text
