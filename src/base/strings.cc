#include "base/strings.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/bytes.h"
#include "unicode/utf8.h"

namespace rowloom {
namespace {

constexpr size_t kMaxQuotedBytes = 80;
constexpr size_t kMaxListedNames = 12;

// Steps over one character. False if the bytes there are not UTF-8.
bool NextCharacter(std::string_view text, size_t& at) {
  UChar32 character = 0;
  U8_NEXT(text, at, text.size(), character);  // NOLINT: the macro's own casts and increments.
  return character >= 0;
}

size_t EditDistanceIgnoringCase(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool differs = absl::ascii_tolower(letter) != absl::ascii_tolower(b[j]);
      const size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (differs ? 1 : 0)});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string Quoted(std::string_view text) {
  std::string out = "'";
  size_t at = 0;
  while (at < std::min(text.size(), kMaxQuotedBytes)) {
    const size_t start = at;
    const bool printable = NextCharacter(text, at) && !absl::ascii_iscntrl(text[start]);
    const std::string_view character = text.substr(start, at - start);
    out += printable ? std::string(character) : absl::CHexEscape(ToAbsl(character));
  }
  return out + (at < text.size() ? "...'" : "'");
}

std::string Suggest(std::string_view unknown, std::span<const std::string> known) {
  if (known.empty()) return "; there are none";
  const std::string* nearest = nullptr;
  size_t least = unknown.size() <= kMaxQuotedBytes ? (unknown.size() + 1) / 3 + 1 : 0;
  for (const std::string& name : known) {
    if (least == 0) break;
    if (const size_t distance = EditDistanceIgnoringCase(unknown, name); distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  if (nearest != nullptr) return Concat("; did you mean ", Quoted(*nearest), "?");

  std::string out = "; choose from ";
  for (size_t i = 0; i < std::min(known.size(), kMaxListedNames); ++i) {
    out += Concat(i == 0 ? "" : ", ", Quoted(known[i]));
  }
  if (known.size() > kMaxListedNames)
    out += Concat(" and ", known.size() - kMaxListedNames, " more");
  return out;
}

bool IsValidUtf8(std::string_view text) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  size_t at = 0;
  while (at < text.size()) {
    if (at + 8 <= text.size() && (LoadFixed<uint64_t>(&text[at]) & kHighBits) == 0) {
      at += 8;
    } else if (!NextCharacter(text, at)) {
      return false;
    }
  }
  return true;
}

}  // namespace rowloom
