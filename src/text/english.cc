// The tokenizer's knowledge of English.

#include <libstemmer.h>

#include <algorithm>
#include <array>

#include "text/tokenizer.h"

namespace rowloom::text {
namespace {

// Articles, pronouns, prepositions, conjunctions and auxiliary verbs.
constexpr auto kStopWords = std::to_array<std::string_view>(
    {"a",     "about", "also",  "am",    "an",    "and",    "any",    "are",   "as",    "at",
     "be",    "been",  "being", "but",   "by",    "can",    "could",  "did",   "do",    "does",
     "for",   "from",  "had",   "has",   "have",  "having", "he",     "her",   "his",   "how",
     "i",     "if",    "in",    "into",  "is",    "it",     "its",    "me",    "my",    "no",
     "not",   "of",    "on",    "or",    "our",   "she",    "should", "so",    "some",  "such",
     "than",  "that",  "the",   "their", "them",  "then",   "there",  "these", "they",  "this",
     "those", "to",    "upon",  "was",   "we",    "were",   "what",   "when",  "where", "which",
     "who",   "why",   "will",  "with",  "would", "you",    "your"});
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
