// Text to tokens. Documents and queries take the same path.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rowloom/analyzer.h"

struct sb_stemmer;

namespace rowloom::text {

enum class CharacterClass {
  kSeparator,
  kLetter,  // Letters, digits and marks, which run together into words.
  kSingle,  // A token by itself: a character of a script that does not space its words, or an
            // emoji.
};

CharacterClass Classify(char32_t code_point);

// A token's position is its index.
struct Token {
  std::string_view text;  // Folded, but not stemmed.
  bool single = false;    // One kSingle character, and not a word.
  // Continues the token before it: two single characters with nothing between them, or two words
  // with only a connector between them, as in "don't", "e-mail" and "3.14".
  bool joined = false;
};

// For one thread at a time.
class Tokenizer {
 public:
  // This many bytes past the end of a token's text may be loaded.
  static constexpr size_t kSlack = 8;

  explicit Tokenizer(Analyzer analyzer) : analyzer_(analyzer) {}

  // `text` is UTF-8. The tokens are valid until the next call.
  std::span<const Token> Split(std::string_view text);

  bool stems() const { return analyzer_ == Analyzer::kEnglish; }
  // The term that a token's text is indexed under. Valid until the next call of either function.
  std::string_view Stem(std::string_view word);

  // Whether a token's text says little about a topic. Such words are indexed like any other.
  bool IsStopWord(std::string_view word) const;

 private:
  struct DeleteStemmer {
    void operator()(sb_stemmer* stemmer) const;
  };

  void AddWord(std::string_view word, const char* previous_end);

  Analyzer analyzer_;
  std::string folded_;
  std::vector<Token> tokens_;
  std::unique_ptr<sb_stemmer, DeleteStemmer> stemmer_;  // Made on first use.
  std::string stem_;
};

}  // namespace rowloom::text
