#include "format/doubts.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "format/convert.h"

namespace rowloom::format {
namespace {

// The sure decimal marks of all the keys that hold only numbers.
Traits SureMarks(const Keys& keys) {
  Traits traits = 0;
  for (KeyId id = 1; id < keys.size(); ++id) {
    if ((keys[id].traits & trait::kText) == 0) traits |= keys[id].traits;
  }
  return traits & (trait::kPoint | trait::kComma);
}

// True if the key is the record's own, and its field holds one of these kinds.
bool HasKind(const RecordType& type, const Key& key, std::initializer_list<FieldKind> kinds) {
  const Field* field = key.parent == kRecordKey ? FieldForKey(type, key.name) : nullptr;
  return field != nullptr && std::ranges::count(kinds, field->kind) > 0;
}

std::string PlaceOf(const Example& example, const Key& key) {
  return Concat(example.file, ":", example.line, ": field ", Quoted(key.name));
}

// "--decimal point (1200) or --decimal comma (1.2)"
std::string Readings(std::string_view text) {
  std::string options;
  for (const auto& [mark, notation] : {std::pair("point", Notation::kFormattedPoint),
                                       std::pair("comma", Notation::kFormattedComma)}) {
    const Value value = ParseScalar(text, notation).value;
    if (std::holds_alternative<std::string_view>(value)) continue;
    options += Concat(options.empty() ? "" : " or ", "--decimal ", mark);
    if (const auto* whole = std::get_if<int64_t>(&value)) options += Concat(" (", *whole, ")");
    if (const auto* real = std::get_if<double>(&value)) {
      options += absl::StrFormat(" (%.15g)", *real);
    }
  }
  return options;
}

}  // namespace

bool HasUnclearMark(const Keys& keys, KeyId id) {
  const Traits traits = keys[id].traits;
  const bool has_point = (traits & (trait::kPoint | trait::kPointOrGroup)) != 0;
  const bool has_comma = (traits & (trait::kComma | trait::kCommaOrGroup)) != 0;
  if (has_point == has_comma) return has_point;
  const Traits sure = has_point ? trait::kPoint : trait::kComma;
  return (traits & sure) == 0 && SureMarks(keys) != sure;
}

absl::Status CheckDecimalMarks(const RecordType& type, const Keys& keys) {
  for (KeyId id = 1; id < keys.size(); ++id) {
    const Key& key = keys[id];
    if (!HasUnclearMark(keys, id) || !HasKind(type, key, {FieldKind::kFloat, FieldKind::kDouble}))
      continue;
    return InvalidArgument(PlaceOf(*key.formatted, key), ": the input does not show whether its ",
                           "decimal mark is a point or a comma; for ", Quoted(key.formatted->text),
                           ", pass ", Readings(key.formatted->text));
  }
  return absl::OkStatus();
}

std::vector<std::string> NotesOnNewFields(const RecordType& before, const RecordType& after,
                                          const Keys& keys) {
  std::vector<std::string> notes;
  for (KeyId id = 1; id < keys.size(); ++id) {
    const Key& key = keys[id];
    if (!HasKind(after, key, {FieldKind::kString}) || FieldForKey(before, key.name) != nullptr) {
      continue;
    }
    if ((key.traits & (trait::kNumericText | trait::kOtherText)) == trait::kNumericText) {
      notes.push_back(Concat("field ", Quoted(key.name), " is kept as text, because the workbook ",
                             "stores its numbers as text; to have numbers, convert the cells and ",
                             "import into a new table"));
      continue;
    }
    if ((key.traits & trait::kProse) != 0) continue;
    if (!key.words.empty() && (key.traits & (trait::kInteger | trait::kReal)) != 0) {
      const Example& word = key.words.front();
      notes.push_back(Concat(PlaceOf(word, key), " is kept as text, because it has ",
                             Quoted(word.text), " among its numbers; to have numbers, import into ",
                             "a new table with that value corrected or null (--null in CSV)"));
    } else if (key.formatted) {
      const Example& number = *key.formatted;
      notes.push_back(
          Concat(PlaceOf(number, key), " is kept as text, because of ", Quoted(number.text),
                 "; to have numbers, import into a new table with ", Readings(number.text)));
    }
  }
  return notes;
}

}  // namespace rowloom::format
