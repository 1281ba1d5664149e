#include "rule/lexer.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "rule/rule.h"

namespace rowloom::rule {
namespace {

// The length of whichever of `options` starts `text`, or 0.
size_t Starts(std::string_view text, std::initializer_list<std::string_view> options) {
  for (const std::string_view option : options) {
    if (text.starts_with(option)) return option.size();
  }
  return 0;
}

size_t SpaceLength(std::string_view text) {
  return absl::ascii_isspace(text.front()) ? 1 : Starts(text, {"\u00a0", "\u3000"});
}

// What a word processor or a Chinese keyboard puts in place of the language's own punctuation.
size_t LookalikeLength(std::string_view text) {
  return Starts(text,
                {"‘", "’", "“", "”", "（", "）", "，", "＝", "＜", "＞", "！", "≤", "≥", "≠"});
}

size_t WordLength(std::string_view text) {
  size_t size = 0;
  for (; size < text.size(); ++size) {
    const char byte = text[size];
    const bool fits =
        absl::ascii_isascii(byte)
            ? absl::ascii_isalnum(byte) || byte == '_' || byte == '$'
            : SpaceLength(text.substr(size)) + LookalikeLength(text.substr(size)) == 0;
    if (!fits) break;
  }
  return size;
}

// 12, 1.5, .5, 5. or 1e-3; 0 if `text` starts with no number.
size_t NumberLength(std::string_view text) {
  const auto skip_digits = [&](size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size());
  };
  size_t end = skip_digits(0);
  if (text.substr(end).starts_with('.')) end = skip_digits(end + 1);
  if (end == 0 || text.substr(0, end) == ".") return 0;
  const size_t mark = Starts(text.substr(end), {"e+", "e-", "E+", "E-", "e", "E"});
  if (mark > 0 && skip_digits(end + mark) > end + mark) return skip_digits(end + mark);
  return end;
}

std::string_view NameOf(Language language) {
  return language == Language::kRule ? "rule" : "condition";
}

}  // namespace

bool IsCrowdName(std::string_view name) {
  const Token word{.kind = Token::Kind::kWord, .text = std::string(name)};
  return !name.empty() && IsValidUtf8(name) && WordLength(name) == name.size() &&
         !absl::ascii_isdigit(name.front()) && !word.Is("true") && !word.Is("false");
}

bool Token::Is(std::string_view spelling) const {
  return (kind == Kind::kWord || kind == Kind::kSymbol) &&
         absl::EqualsIgnoreCase(text, ToAbsl(spelling));
}

absl::StatusOr<Tokens> Tokens::Of(std::string_view source, Language language) {
  if (source.size() > kMaxTextBytes) {
    return InvalidArgument("the ", NameOf(language), " has ", source.size(),
                           " bytes; the limit is ", kMaxTextBytes);
  }
  if (!IsValidUtf8(source)) {
    return InvalidArgument("the ", NameOf(language), " is not UTF-8: ", Quoted(source));
  }
  Tokens result(source, language);
  int nesting = 0;
  for (size_t at = 0; at < source.size();) {
    if (const size_t space = SpaceLength(source.substr(at)); space > 0) {
      at += space;
      continue;
    }
    Token& token = result.tokens_.emplace_back(Token{.offset = at});
    ASSIGN_OR_RETURN(const size_t size, result.Scan(token));
    at += size;
    if (token.Is(")")) --nesting;
    if (token.Is("(") && ++nesting > kMaxNesting) {
      return result.Error(token, "parentheses nest more than ", kMaxNesting, " deep");
    }
  }
  if (result.tokens_.empty()) return InvalidArgument("the ", NameOf(language), " is empty");
  result.tokens_.push_back({.offset = source.size()});
  return result;
}

absl::StatusOr<size_t> Tokens::Scan(Token& token) const {
  const std::string_view rest = source_.substr(token.offset);
  if (rest.front() == '\'' || rest.front() == '"') return ScanQuoted(token);

  size_t size = NumberLength(rest);
  if (size > 0) {
    token.kind = Token::Kind::kNumber;
    if (WordLength(rest.substr(size)) > 0) {
      return Error(token, "this is not a number",
                   language_ == Language::kRule ? "; put a name like it in \"double quotes\"" : "");
    }
  } else if (size = WordLength(rest); size > 0) {
    token.kind = Token::Kind::kWord;
  } else if (LookalikeLength(rest) > 0) {
    return Error(token, "write ", Quoted(FirstCharacter(rest)), " in its plain ASCII form");
  } else {
    token.kind = Token::Kind::kSymbol;
    size = std::max<size_t>(1, Starts(rest, {"<=", ">=", "<>", "!=", "==", "&&", "||"}));
  }
  token.text = rest.substr(0, size);
  return size;
}

// A rule doubles a quote to escape it, as SQL does. A condition puts a backslash before it.
absl::StatusOr<size_t> Tokens::ScanQuoted(Token& token) const {
  const std::string_view rest = source_.substr(token.offset);
  const char quote = rest.front();
  const bool is_rule = language_ == Language::kRule;
  const char escape = is_rule ? quote : '\\';
  token.kind = is_rule && quote == '"' ? Token::Kind::kQuotedName : Token::Kind::kText;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == escape && rest.substr(i + 1).starts_with(quote)) {
      ++i;
    } else if (rest[i] == quote) {
      return i + 1;
    }
    token.text.push_back(rest[i]);
  }
  return Error(token, "this quote is never closed");
}

const Token& Tokens::Peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::Take() {
  const Token& token = Peek();
  ++next_;
  return token;
}

bool Tokens::TakeIf(std::string_view spelling) {
  if (!Peek().Is(spelling)) return false;
  ++next_;
  return true;
}

absl::Status Tokens::Expect(std::string_view spelling) {
  return TakeIf(spelling) ? absl::OkStatus() : Error(Peek(), "expected ", Quoted(spelling));
}

bool Tokens::IsSpelledAt(const Token& token, std::string_view name) const {
  return WordLength(name) < name.size() && source_.substr(token.offset).starts_with(name);
}

std::string Tokens::Place(size_t offset) const {
  constexpr int kShownCharacters = 24;
  size_t line = 1;
  size_t column = 1;
  std::vector<size_t> starts;
  for (size_t at = 0; at < offset; at += FirstCharacter(source_.substr(at)).size()) {
    line += source_[at] == '\n' ? 1 : 0;
    column = source_[at] == '\n' ? 1 : column + 1;
    if (offset - at <= kShownCharacters) starts.push_back(at);
  }
  const std::string place =
      Concat(NameOf(language_), line > 1 ? Concat(", line ", line) : "", ", column ", column);
  if (offset == source_.size()) {
    return Concat(place, ", at the end, after ", Quoted(source_.substr(starts.front())));
  }
  size_t end = offset;
  for (int i = 0; i < kShownCharacters && end < source_.size(); ++i) {
    end += FirstCharacter(source_.substr(end)).size();
  }
  return Concat(place, ", near ", Quoted(source_.substr(offset, end - offset)));
}

}  // namespace rowloom::rule
