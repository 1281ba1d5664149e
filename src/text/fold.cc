#include "text/fold.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstdint>

#include "base/bytes.h"

namespace rowloom::text {
namespace {

bool IsAccent(char16_t unit) {
  const bool in_range = (unit >= 0x300 && unit < 0x700) || (unit >= 0x1ab0 && unit < 0x1b00) ||
                        (unit >= 0x1dc0 && unit < 0x1e00) || (unit >= 0xfe20 && unit < 0xfe30);
  return in_range && u_charType(unit) == U_NON_SPACING_MARK;
}

// What Unicode does not decompose, but people type without the stroke or the ligature.
std::u16string_view PlainSpelling(char16_t unit) {
  switch (unit) {
    case u'æ': return u"ae";
    case u'œ': return u"oe";
    case u'ø': return u"o";
    case u'ł': return u"l";
    case u'ħ': return u"h";
    case u'ı': return u"i";
    case u'þ': return u"th";
    case u'đ':
    case u'ð': return u"d";
    case u'’':
    case u'ʼ': return u"'";
    case u'‐': return u"-";
    default: return {};
  }
}

size_t AsciiPrefix(std::string_view text) {
  size_t size = 0;
  while (size + 8 <= text.size() && (LoadFixed<uint64_t>(&text[size]) & 0x8080808080808080) == 0) {
    size += 8;
  }
  while (size < text.size() && static_cast<uint8_t>(text[size]) < 0x80) ++size;
  return size;
}

// U+5000 to U+9FFF and most of U+4E00 to U+4FFF: three bytes that fold to themselves.
bool StartsWithIdeograph(std::string_view text) {
  if (text.size() < 3) return false;
  const auto lead = static_cast<uint8_t>(text[0]);
  return (lead >= 0xe5 && lead <= 0xe9) || (lead == 0xe4 && static_cast<uint8_t>(text[1]) >= 0xb8);
}

}  // namespace

void AppendFoldedByIcu(std::string_view text, std::string& out) {
  // Both tables are linked into ICU, so only a lack of memory could fail these calls.
  UErrorCode error = U_ZERO_ERROR;
  static const icu::Normalizer2& decompose =
      *icu::Normalizer2::getInstance(nullptr, "nfkc_cf", UNORM2_DECOMPOSE, error);
  static const icu::Normalizer2& compose = *icu::Normalizer2::getNFCInstance(error);

  auto source = icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
  // It would decompose into letters, and glue them to the name before it.
  source.findAndReplace(icu::UnicodeString(u'™'), icu::UnicodeString(u' '));
  const icu::UnicodeString decomposed = decompose.normalize(source, error);
  icu::UnicodeString plain;
  for (int32_t i = 0; i < decomposed.length(); ++i) {
    const char16_t unit = decomposed[i];
    if (const std::u16string_view spelling = PlainSpelling(unit); !spelling.empty()) {
      plain.append(spelling.data(), static_cast<int32_t>(spelling.size()));
    } else if (!IsAccent(unit)) {
      plain.append(unit);
    }
  }
  compose.normalize(plain, error).toUTF8String(out);
}

// Folding can work a stretch at a time, because the only marks that compose with ASCII are accents,
// which are dropped, and none composes with an ideograph.
void AppendFolded(std::string_view text, std::string& out) {
  while (!text.empty()) {
    size_t size = AsciiPrefix(text);
    const size_t start = out.size();
    out.resize(start + size);
    std::ranges::transform(text.substr(0, size), &out[start], [](char c) {
      return static_cast<char>(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
    });
    text.remove_prefix(size);

    for (size = 0; StartsWithIdeograph(text.substr(size));) size += 3;
    out.append(text.substr(0, size));
    text.remove_prefix(size);

    for (size = 0; size < text.size() && static_cast<uint8_t>(text[size]) >= 0x80; ++size) {
      if (StartsWithIdeograph(text.substr(size))) break;
    }
    if (size > 0) AppendFoldedByIcu(text.substr(0, size), out);
    text.remove_prefix(size);
  }
}

}  // namespace rowloom::text
