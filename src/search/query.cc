#include "search/query.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "index/postings.h"
#include "text/tokenizer.h"
#include "text/words.h"

namespace rowloom::search {
namespace {

using Tokens = std::span<const text::Token>;

static_assert(kMaxSlop < index::kElementGap, "a phrase must not reach into the next element");

// A stop word still matches, but hardly moves the ranking.
constexpr double kStopWordBoost = 0.01;
// In a plain query, what a word of several characters adds to the score of those characters.
constexpr double kPlainWordBoost = 0.25;

constexpr std::string_view kIdeographicSpace = "\u3000";
constexpr std::string_view kPlainHint = "; a plain search reads any text";

// Turns pieces of a query's text into clauses.
class ClauseMaker {
 public:
  explicit ClauseMaker(Analyzer analyzer) : tokenizer_(analyzer) {}

  Query Take() && { return std::move(query_); }

  // The tokens are valid until the next call.
  absl::StatusOr<Tokens> Split(std::string_view text) {
    const Tokens tokens = tokenizer_.Split(text);
    tokens_ += tokens.size();
    if (tokens_ > kMaxQueryTokens) {
      return InvalidArgument("a query may have ", kMaxQueryTokens,
                             " words or Chinese, Japanese and Korean characters at most");
    }
    return tokens;
  }

  // Adds a copy of `clause` with these terms, if there are any.
  void AddPhrase(Clause clause, Tokens tokens, bool prefix = false) {
    if (tokens.empty()) return;
    clause.terms.reserve(tokens.size());
    for (const text::Token& token : tokens) {
      clause.terms.push_back({.text = std::string(tokenizer_.Stem(token.text)),
                              .single = token.single,
                              .joined = token.single && token.joined && !clause.terms.empty()});
    }
    if (prefix && !tokens.back().single) clause.terms.back().prefix = tokens.back().text;
    const auto same = std::ranges::find_if(query_, [&](const Clause& other) {
      return other.terms == clause.terms && other.occur == clause.occur &&
             other.field == clause.field && other.slop == clause.slop;
    });
    if (same == query_.end()) {
      query_.push_back(std::move(clause));
    } else {
      same->boost += clause.boost;
    }
  }

  // The same for a word that was not in quotes.
  void AddWord(Clause clause, Tokens word, bool prefix = false) {
    if (word.size() == 1 && !prefix && tokenizer_.IsStopWord(word.front().text)) {
      clause.boost *= kStopWordBoost;
    }
    AddPhrase(std::move(clause), word, prefix);
  }

  absl::Status AddWords(const Clause& clause, Tokens tokens, bool prefix = false) {
    ASSIGN_OR_RETURN(const std::vector<Tokens> words, text::GroupIntoWords(tokens));
    for (const Tokens& word : words) AddWord(clause, word, prefix && &word == &words.back());
    return absl::OkStatus();
  }

  // Each token matches by itself, and the words of unspaced scripts add to the score.
  absl::Status AddForRecall(Tokens tokens) {
    ASSIGN_OR_RETURN(const std::vector<Tokens> words, text::GroupIntoWords(tokens));
    for (const Tokens word : words) {
      for (const text::Token& token : word) AddWord({}, {&token, 1});
      if (word.size() > 1 && word.front().single) AddPhrase({.boost = kPlainWordBoost}, word);
    }
    return absl::OkStatus();
  }

 private:
  text::Tokenizer tokenizer_;
  size_t tokens_ = 0;
  Query query_;
};

//   clause := [+ | -] [field :] ( "text" [~ slop] | text [*] ) [^ boost]
class Parser {
 public:
  Parser(std::string_view source, std::span<const std::string> fields, Occur bare,
         ClauseMaker& maker)
      : source_(source), rest_(source), fields_(fields), bare_(bare), maker_(maker) {}

  absl::Status Parse() {
    while (true) {
      while (const size_t size = SpaceAt(rest_)) rest_.remove_prefix(size);
      if (rest_.empty()) return absl::OkStatus();
      RETURN_IF_ERROR(ParseClause());
    }
  }

 private:
  static size_t SpaceAt(std::string_view text) {
    if (text.starts_with(kIdeographicSpace)) return kIdeographicSpace.size();
    return !text.empty() && absl::ascii_isspace(text.front()) ? 1 : 0;
  }
  static bool EndsClause(std::string_view text) { return text.empty() || SpaceAt(text) > 0; }

  bool TakeIf(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // What lies before the next space or operator.
  std::string_view PeekText() const {
    size_t size = 0;
    const auto is_operator = [](char c) { return c == '"' || c == '^' || c == '~' || c == '*'; };
    while (!EndsClause(rest_.substr(size)) && !is_operator(rest_[size])) ++size;
    return rest_.substr(0, size);
  }

  // `at` is the rest of the source from the place of the error.
  template <typename... Pieces>
  absl::Status Error(std::string_view at, const Pieces&... pieces) const {
    const auto column =
        1 + std::count_if(source_.data(), at.data(), [](char c) { return (c & 0xc0) != 0x80; });
    return InvalidArgument("query, column ", column, ", near ", Quoted(at), ": ", pieces...);
  }

  absl::Status ParseClause() {
    const std::string_view start = rest_;
    Clause clause{.occur = TakeIf('+') ? Occur::kRequired : TakeIf('-') ? Occur::kExcluded : bare_};
    const bool has_sign = rest_.size() < start.size();
    RETURN_IF_ERROR(ParseField(clause));

    const bool quoted = rest_.starts_with('"');
    std::string_view text = PeekText();
    rest_.remove_prefix(text.size());
    if (quoted) {
      ASSIGN_OR_RETURN(text, ParseQuoted(clause));
    } else if (text.empty()) {
      return Error(start, "expected a word or a quoted phrase", kPlainHint);
    }
    const bool prefix = !quoted && TakeIf('*');
    if (prefix && ++prefixes_ > kMaxPrefixes) {
      return Error(start, "a query may have ", kMaxPrefixes, " prefixes at most");
    }
    RETURN_IF_ERROR(ParseEnd(clause, prefix));

    ASSIGN_OR_RETURN(const Tokens tokens, maker_.Split(text));
    if (quoted) {
      maker_.AddPhrase(std::move(clause), tokens);
    } else if (has_sign || tokens.size() == 1) {
      maker_.AddWord(std::move(clause), tokens, prefix);
    } else {
      return maker_.AddWords(clause, tokens, prefix);
    }
    return absl::OkStatus();
  }

  absl::Status ParseField(Clause& clause) {
    // A field's name may be any text, so the known ones are tried as they are.
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (rest_.starts_with(fields_[i]) && rest_.substr(fields_[i].size()).starts_with(':')) {
        rest_.remove_prefix(fields_[i].size() + 1);
        clause.field = i;
        return absl::OkStatus();
      }
    }
    // Other colons are text, as in "12:30", "Alien: Covenant", "std::map" and "https://".
    const auto is_name = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, is_name));
    const std::string_view after = rest_.substr(name.size());
    if (name.empty() || absl::ascii_isdigit(name.front()) || !after.starts_with(':') ||
        EndsClause(after.substr(1)) || after[1] == '/' || after[1] == ':') {
      return absl::OkStatus();
    }
    return Error(rest_, "the index has no text field ", Quoted(name), Suggest(name, fields_));
  }

  absl::StatusOr<std::string_view> ParseQuoted(Clause& clause) {
    const size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos)
      return Error(rest_, "this quote is never closed", kPlainHint);
    const std::string_view text = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    const std::string_view start = rest_;
    if (TakeIf('~') && !(TakeNumber(clause.slop) && clause.slop <= kMaxSlop)) {
      return Error(start, "expected a whole number from 0 to ", kMaxSlop, " after ~");
    }
    return text;
  }

  absl::Status ParseEnd(Clause& clause, bool prefix) {
    const std::string_view start = rest_;
    if (TakeIf('^') &&
        !(TakeNumber(clause.boost) && clause.boost >= kMinBoost && clause.boost <= kMaxBoost)) {
      return Error(start, "expected a number from ", kMinBoost, " to ", kMaxBoost, " after ^");
    }
    if (rest_.starts_with('~'))
      return Error(rest_, "~ may only follow a quoted phrase", kPlainHint);
    if (rest_.starts_with('*') || (prefix && !EndsClause(rest_))) {
      return Error(rest_, "* may only end a word", kPlainHint);
    }
    return absl::OkStatus();
  }

  template <typename Number>
  bool TakeNumber(Number& number) {
    const std::string_view text = PeekText();
    rest_.remove_prefix(text.size());
    const auto [end, error] = std::from_chars(text.data(), rest_.data(), number);
    return error == std::errc() && end == rest_.data();
  }

  const std::string_view source_;
  std::string_view rest_;
  const std::span<const std::string> fields_;
  const Occur bare_;  // Of a clause without a sign.
  ClauseMaker& maker_;
  size_t prefixes_ = 0;
};

}  // namespace

absl::StatusOr<std::optional<Query>> ParseQuery(const SearchRequest& request,
                                                std::span<const std::string> text_fields,
                                                Analyzer analyzer) {
  if (request.query.size() > kMaxQueryBytes) {
    return InvalidArgument("a query may have ", kMaxQueryBytes, " bytes at most");
  }
  if (!IsValidUtf8(request.query)) {
    return InvalidArgument("the query ", Quoted(request.query), " is not UTF-8");
  }
  ClauseMaker maker(analyzer);
  const Occur bare = request.match == Match::kAll ? Occur::kRequired : Occur::kOptional;
  if (request.plain) {
    ASSIGN_OR_RETURN(const Tokens tokens, maker.Split(request.query));
    RETURN_IF_ERROR(request.match == Match::kAll ? maker.AddWords({.occur = bare}, tokens)
                                                 : maker.AddForRecall(tokens));
  } else {
    RETURN_IF_ERROR(Parser(request.query, text_fields, bare, maker).Parse());
  }
  Query query = std::move(maker).Take();
  const bool filter_only =
      !request.filter.empty() && absl::StripAsciiWhitespace(request.query).empty();
  if (query.empty() && !filter_only) return std::nullopt;
  return query;
}

}  // namespace rowloom::search
