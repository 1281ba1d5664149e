// What the CSV writer and parser agree on, so that an export reads back unchanged.

#pragma once

#include <string>
#include <string_view>

namespace rowloom::format {

// A column whose name ends so holds JSON values, of the field that the rest names.
inline constexpr std::string_view kJsonColumnSuffix = ":json";

// True if `text` is written after an apostrophe, which keeps a spreadsheet from running it. Text
// that looks guarded already gets another, so that taking one off is never wrong.
inline bool NeedsFormulaGuard(std::string_view text) {
  const size_t first = text.find_first_not_of("' ");
  return first != text.npos && std::string_view("=+-@\t\r").find(text[first]) != text.npos;
}

inline bool HasFormulaGuard(std::string_view text) {
  return text.starts_with('\'') && NeedsFormulaGuard(text);
}

inline void AppendQuotedCell(std::string_view guard, std::string_view text, std::string& out) {
  out += '"';
  out += guard;
  for (size_t quote = text.find('"'); quote != text.npos; quote = text.find('"')) {
    out += text.substr(0, quote + 1);
    out += '"';
    text.remove_prefix(quote + 1);
  }
  out += text;
  out += '"';
}

}  // namespace rowloom::format
