#include "rule/like.h"

#include "rule/lexer.h"

namespace rowloom::rule {
namespace {

constexpr char kAnyCharacter = '\xff';
constexpr size_t kNoMatch = std::string_view::npos;

// Where `piece` ends if it matches `text` from `at` on.
size_t MatchAt(std::string_view piece, std::string_view text, size_t at) {
  for (const char byte : piece) {
    if (at == text.size() || (byte != kAnyCharacter && byte != text[at])) return kNoMatch;
    at += byte == kAnyCharacter ? FirstCharacter(text.substr(at)).size() : 1;
  }
  return at;
}

// Where the leftmost match of `piece` at or after `at` ends. If it is the pattern's last piece,
// only a match that ends the text counts.
size_t Find(std::string_view piece, std::string_view text, size_t at, bool is_last) {
  if (piece.find(kAnyCharacter) == kNoMatch) {
    if (is_last) return text.substr(at).ends_with(piece) ? text.size() : kNoMatch;
    const size_t start = text.find(piece, at);
    return start == kNoMatch ? kNoMatch : start + piece.size();
  }
  for (; at < text.size(); at += FirstCharacter(text.substr(at)).size()) {
    const size_t end = MatchAt(piece, text, at);
    if (is_last ? end == text.size() : end != kNoMatch) return end;
  }
  return kNoMatch;
}

}  // namespace

std::optional<LikePattern> LikePattern::Parse(std::string_view pattern, std::string_view escape) {
  LikePattern like;
  like.pieces_.emplace_back();
  bool escaped = false;
  while (!pattern.empty()) {
    const std::string_view character = FirstCharacter(pattern);
    pattern.remove_prefix(character.size());
    if (escaped) {
      like.pieces_.back().append(character);
      escaped = false;
    } else if (character == escape) {
      escaped = true;
    } else if (character == "%") {
      if (like.pieces_.size() == 1 || !like.pieces_.back().empty()) like.pieces_.emplace_back();
    } else if (character == "_") {
      like.pieces_.back().push_back(kAnyCharacter);
    } else {
      like.pieces_.back().append(character);
    }
  }
  if (escaped) return std::nullopt;
  return like;
}

bool LikePattern::Matches(std::string_view text) const {
  size_t at = MatchAt(pieces_.front(), text, 0);
  for (size_t i = 1; i < pieces_.size() && at != kNoMatch; ++i) {
    at = Find(pieces_[i], text, at, i + 1 == pieces_.size());
  }
  return at == text.size();
}

std::string_view LikePattern::prefix() const {
  const std::string_view first = pieces_.front();
  return first.substr(0, first.find(kAnyCharacter));
}

bool LikePattern::is_prefix_only() const {
  return pieces_.size() == 2 && pieces_.back().empty() && prefix() == pieces_.front();
}

}  // namespace rowloom::rule
