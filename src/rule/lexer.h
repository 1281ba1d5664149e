// The tokens of rules and conditions, and errors that point at one.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace rowloom::rule {

// The bytes of the first character of `text`, which is not empty.
inline std::string_view FirstCharacter(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return text.substr(0, size);
}

enum class Language { kRule, kCondition };

struct Token {
  enum class Kind { kEnd, kWord, kQuotedName, kText, kNumber, kSymbol };

  Kind kind = Kind::kEnd;
  std::string text;   // Without its quotes.
  size_t offset = 0;  // Of its first byte in the source.

  // Whether it is this symbol, or this word in any case.
  bool Is(std::string_view spelling) const;
};

// A cursor over the tokens of a text, which must outlive it.
class Tokens {
 public:
  // Also refuses a text that is too long or too deeply nested, so parsers may recurse freely on
  // parentheses.
  static absl::StatusOr<Tokens> Of(std::string_view source, Language language);

  // Past the last token, these return one of Kind::kEnd.
  const Token& Peek(size_t ahead = 0) const;
  const Token& Take();
  bool TakeIf(std::string_view spelling);
  absl::Status Expect(std::string_view spelling);

  // Whether the source goes on from `token` with `name`, and `name` is more than one word.
  bool IsSpelledAt(const Token& token, std::string_view name) const;

  // "rule, column 7, near 'AND age'"
  std::string Place(size_t offset) const;

  template <typename... Pieces>
  absl::Status Error(const Token& token, const Pieces&... pieces) const {
    return InvalidArgument(Place(token.offset), ": ", pieces...);
  }

 private:
  Tokens(std::string_view source, Language language) : source_(source), language_(language) {}

  // Reads the token at `token.offset`, and returns the number of bytes that it takes.
  absl::StatusOr<size_t> Scan(Token& token) const;
  absl::StatusOr<size_t> ScanQuoted(Token& token) const;

  std::string_view source_;
  Language language_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace rowloom::rule
