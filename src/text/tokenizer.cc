#include "text/tokenizer.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/bytes.h"
#include "base/status.h"
#include "text/fold.h"

namespace rowloom {

absl::StatusOr<Analyzer> ParseAnalyzer(std::string_view name) {
  const std::array<std::string, 2> names = {"standard", "english"};
  const auto* const found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Analyzer>(found - names.begin());
  return InvalidArgument("there is no analyzer ", Quoted(name), Suggest(name, names));
}

namespace text {
namespace {

// How many of the eight bytes at `at` are folded ASCII letters or digits, before any other.
int AsciiLetters(const char* at) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  constexpr uint64_t kTops = kOnes * 0x80;
  const auto bytes = LoadFixed<uint64_t>(at);
  const uint64_t low = bytes & ~kTops;
  const auto within = [low](uint64_t first, uint64_t last) {
    return (low + kOnes * (0x80 - first)) & ~(low + kOnes * (0x7f - last));
  };
  const uint64_t letters = (within('a', 'z') | within('0', '9')) & ~bytes;
  return std::countr_zero(~letters & kTops) / 8;
}

bool IsAscii(char c) { return static_cast<uint8_t>(c) < 0x80; }

struct Character {
  CharacterClass kind;
  int size;
};

Character ReadCharacter(const char* at) {
  int size = 0;
  UChar32 code_point = 0;
  // Folding leaves no sequence shorter than its first byte says.
  U8_NEXT_UNSAFE(reinterpret_cast<const uint8_t*>(at), size, code_point);
  return {Classify(code_point), size};
}

// The end of the letters from `at` on.
const char* SkipLetters(const char* at) {
  while (true) {
    const int letters = AsciiLetters(at);
    at += letters;
    if (letters == 8) continue;
    if (IsAscii(*at)) return at;
    const Character next = ReadCharacter(at);
    if (next.kind != CharacterClass::kLetter) return at;
    at += next.size;
  }
}

bool IsConnector(char c) {
  return c == '\'' || c == '-' || c == '.' || c == '_' || c == '/' || c == ':' || c == '@' ||
         c == '&';
}

}  // namespace

CharacterClass Classify(char32_t code_point) {
  if (code_point >= 0x4e00 && code_point <= 0x9fff) return CharacterClass::kSingle;
  const auto c = static_cast<UChar32>(code_point);
  if ((U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_N_MASK | U_GC_M_MASK)) == 0) {
    return u_hasBinaryProperty(c, UCHAR_EMOJI_PRESENTATION) ? CharacterClass::kSingle
                                                            : CharacterClass::kSeparator;
  }
  if (c < 0xe00) return CharacterClass::kLetter;  // Thai is the first script without spaces.
  const std::array scripts = {USCRIPT_HAN, USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_HANGUL,
                              USCRIPT_BOPOMOFO};
  const bool unspaced =
      u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT ||
      std::ranges::any_of(scripts, [c](UScriptCode code) { return uscript_hasScript(c, code); });
  return unspaced ? CharacterClass::kSingle : CharacterClass::kLetter;
}

inline void Tokenizer::AddWord(std::string_view word, const char* previous_end) {
  bool joined = false;
  if (word.data() != folded_.data() && word.data()[-1] != ' ' && !tokens_.empty()) {
    joined =
        word.data() - 1 == previous_end && IsConnector(*previous_end) && !tokens_.back().single;
    const bool possessive = joined && *previous_end == '\'' && word == "s";
    if (possessive && analyzer_ == Analyzer::kEnglish) return;
  }
  Token& token = tokens_.emplace_back();
  token.text = word;
  token.joined = joined;
}

std::span<const Token> Tokenizer::Split(std::string_view text) {
  folded_.clear();
  AppendFolded(text, folded_);
  folded_.append(kSlack + 1, ' ');
  tokens_.clear();

  const char* at = folded_.data();
  const char* const end = at + folded_.size() - (kSlack + 1);
  const char* previous_end = nullptr;
  while (at < end) {
    if (const char* const word_end = SkipLetters(at); word_end != at) {
      AddWord({at, word_end}, previous_end);
      previous_end = word_end;
      at = word_end + (IsAscii(*word_end) ? 1 : 0);
    } else if (IsAscii(*at)) {
      ++at;
    } else {
      const Character next = ReadCharacter(at);
      if (next.kind == CharacterClass::kSingle) {
        const bool joined = at == previous_end && tokens_.back().single;
        previous_end = at + next.size;
        tokens_.push_back({.text = {at, previous_end}, .single = true, .joined = joined});
      }
      at += next.size;
    }
  }
  return tokens_;
}

}  // namespace text
}  // namespace rowloom
