#include "format/json_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "format/json_text.h"
#include "format/limits.h"

namespace rowloom::format {
namespace {

namespace dom = simdjson::dom;

static_assert(Parser::kPadding >= simdjson::SIMDJSON_PADDING);

std::string_view Trimmed(std::string_view text) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
}

struct OuterSyntax {
  std::vector<std::string_view> members;  // What lies between the object's own commas.
  std::optional<std::string_view> rest;   // What follows it, if it ends.
};

// `line` starts with a brace, and need not be valid.
OuterSyntax SplitObject(std::string_view line) {
  OuterSyntax object;
  size_t start = 1;
  size_t depth = 1;
  bool in_string = false;
  for (size_t i = 1; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      if (c == '\\') ++i;
      continue;
    }
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || (c == ']' && depth > 1)) --depth;
    if (depth > 1 || (depth == 1 && c != ',')) continue;
    object.members.push_back(Trimmed(line.substr(start, i - start)));
    start = i + 1;
    if (depth > 0) continue;
    object.rest = Trimmed(line.substr(start));
    return object;
  }
  object.members.push_back(Trimmed(line.substr(start)));
  return object;
}

// Copies one parsed line to the tape.
class RecordCopier {
 public:
  RecordCopier(const Place& place, TapeWriter& out) : place_(place), out_(out) {}

  absl::Status CopyRecord(dom::object record, std::string_view line) {
    line_ = line;
    member_count_ = 0;
    syntax_.members.clear();

    return CopyMembers(record, kRecordKey, 1);
  }

  absl::Status CopyCell(dom::element value, std::string_view field, KeyId key) {
    field_ = field;
    return CopyValue(value, key, 1);
  }

 private:
  absl::Status CopyMembers(dom::object object, KeyId parent, int depth) {
    for (const auto [name, value] : object) {
      if (name == kInnerListField) [[unlikely]]
        return Refuse(name, "this name is reserved");
      if (depth == 1) {
        field_ = name;
        ++member_count_;
      }
      RETURN_IF_ERROR(CopyValue(value, out_.AddKey(parent, name), depth));
    }
    out_.EndMembers();
    return absl::OkStatus();
  }

  [[gnu::always_inline]] absl::Status CopyValue(dom::element value, KeyId key, int depth) {
    switch (value.type()) {
      case dom::element_type::STRING: out_.AddString(key, value.get_string().value_unsafe()); break;
      case dom::element_type::INT64: out_.AddNumber(key, value.get_int64().value_unsafe()); break;
      case dom::element_type::UINT64: out_.AddNumber(key, value.get_uint64().value_unsafe()); break;
      case dom::element_type::DOUBLE:
        CopyReal(value.get_double().value_unsafe(), key, depth);
        break;
      case dom::element_type::BOOL: out_.AddBool(key, value.get_bool().value_unsafe()); break;
      case dom::element_type::NULL_VALUE: out_.AddNull(); break;
      default: return CopyNested(value, key, depth + 1);
    }
    return absl::OkStatus();
  }

  // Only the line's text tells 123457000000.0, a good id, from 1.23457e11. Printing six digits or
  // more rounds no smaller number, and leaves a zero at the end of those that it does.
  void CopyReal(double value, KeyId key, int depth) {
    bool is_rounded = false;
    if (depth == 1 && !line_.empty() && std::abs(value) >= 1e6 &&
        std::trunc(value / 10) * 10 == value) {
      if (syntax_.members.empty()) syntax_ = SplitObject(line_);
      const std::string_view member = syntax_.members[member_count_ - 1];
      is_rounded = member.find_first_of("eE", member.rfind(':')) != member.npos;
    }
    out_.AddReal(key, is_rounded ? Token::kRounded : Token::kReal, value);
  }

  absl::Status CopyNested(dom::element value, KeyId key, int depth) {
    if (depth > kMaxNesting) {
      return Refuse(field_, Concat("values nest more than ", kMaxNesting, " deep; flatten them"));
    }
    if (value.is_object()) {
      out_.BeginObject(key);
      return CopyMembers(value.get_object().value_unsafe(), key, depth);
    }
    out_.BeginList(key);
    const dom::array list = value.get_array().value_unsafe();
    for (const dom::element element : list) {
      if (!element.is_array()) {
        RETURN_IF_ERROR(CopyValue(element, key, depth));
        continue;
      }
      out_.BeginObject(key);
      RETURN_IF_ERROR(CopyNested(element, out_.AddKey(key, kInnerListField), depth + 1));
      out_.EndMembers();
    }
    out_.EndList();
    return absl::OkStatus();
  }

  absl::Status Refuse(std::string_view field, std::string_view cause) const {
    return BadInput(place_, "field ", Quoted(field), ": ", cause);
  }

  const Place& place_;
  TapeWriter& out_;
  std::string_view line_;
  OuterSyntax syntax_;      // Of the line, once it is needed.
  std::string_view field_;  // The record's member that is being copied.
  size_t member_count_ = 0;
};

// The cause of an error in `text`, which is an object.
std::string CauseOf(simdjson::error_code error, std::string_view text) {
  const auto has = [text](std::string_view word) { return text.find(word) != text.npos; };
  switch (error) {
    case simdjson::DEPTH_ERROR: return Concat("values nest more than ", kMaxNesting, " deep");
    case simdjson::STRING_ERROR: return "a string has a bad escape, or half a surrogate pair";
    case simdjson::UNESCAPED_CHARS: return "a string has a raw tab or other control character";
    case simdjson::UNCLOSED_STRING: return "a string is not closed";
    default: break;
  }
  if (has("NaN") || has("Infinity")) return "NaN and Infinity need quotes, or null in their place";
  return error == simdjson::NUMBER_ERROR
             ? "a number is malformed, or too long to be without quotes"
             : "a comma, colon, bracket, quote or value is missing or out of place";
}

// Parses each member by itself, because simdjson does not say where an error is.
std::string DiagnoseObject(std::string_view line) {
  const OuterSyntax object = SplitObject(line);
  dom::parser parser;
  for (const std::string_view member : object.members) {
    const std::string alone = Concat("{", member, "}");
    const simdjson::error_code error = parser.parse(alone).error();
    const bool is_cut = !object.rest && member.data() == object.members.back().data();
    if (error == simdjson::SUCCESS && !is_cut) {
      if (member.empty()) return "invalid JSON: a comma has no member after it; remove it";
      continue;
    }
    const size_t name_end = member.starts_with('"') ? member.find('"', 1) : member.npos;
    const std::string field = name_end == member.npos
                                  ? ""
                                  : Concat("field ", Quoted(member.substr(1, name_end - 1)), ": ");
    if (error == simdjson::UTF8_ERROR) return Concat(field, kNotUtf8);
    const bool ends_early = is_cut && (error == simdjson::SUCCESS || !line.ends_with('}'));
    return Concat(field, "invalid JSON: ",
                  ends_early ? "the line ends before the object does" : CauseOf(error, member),
                  "; mend ", Quoted(member), ", or remove the line");
  }
  if (object.rest->empty()) return Concat("invalid JSON; mend or remove ", Quoted(line));
  return Concat("invalid JSON: ", Quoted(*object.rest),
                " follows the object; give each object a line of its own, with no comma");
}

std::string Diagnose(std::string_view line) {
  if (line.starts_with('[')) {
    return "this is a JSON array, not an object; a file holds one array, or an object a line";
  }
  if (line == "{") return "an object spans several lines; convert the file with jq -c .";
  if (line.starts_with('{')) return DiagnoseObject(line);
  return Concat(Quoted(line), " is not a JSON object; remove the line, or import with --format");
}

class JsonLinesParser : public Parser {
 public:
  char line_end() const override { return '\n'; }
  Notation notation() const override { return Notation::kPlain; }

  size_t WholeRecords(std::string_view text) const override { return text.rfind('\n') + 1; }

  absl::Status Parse(std::string_view text, Place place, TapeWriter& out) const override {
    dom::parser parser;
    RecordCopier copier(place, out);
    for (; !text.empty(); ++place.line) {
      std::string_view line = Trimmed(TakeLine(text, '\n'));
      // Files that were joined keep their marks.
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      if (line.empty()) continue;
      dom::object record;
      const simdjson::error_code error =
          parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(record);
      out.BeginRecord(place.line, line);
      RETURN_IF_ERROR(out.EndRecord(error == simdjson::SUCCESS ? copier.CopyRecord(record, line)
                                                               : BadInput(place, Diagnose(line))));
    }
    return absl::OkStatus();
  }
};

// Where the array's element that starts at `at` ends: at a comma or a closing bracket, or else at
// the end of the text. The element need not be valid.
size_t ElementEnd(std::string_view text, size_t at) {
  for (size_t depth = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (depth == 0 && (c == ',' || c == ']')) {
      return at;
    } else if (depth > 0 && (c == '}' || c == ']')) {
      --depth;
    }
  }
  return text.size();
}

// Each chunk starts with the bracket or the comma before its first element.
class JsonArrayParser : public Parser {
 public:
  char line_end() const override { return '\n'; }
  Notation notation() const override { return Notation::kPlain; }

  size_t WholeRecords(std::string_view text) const override {
    size_t whole = 0;
    size_t at = text.find_first_of("[,");
    if (at == text.npos) return 0;
    while ((at = ElementEnd(text, at + 1)) < text.size() && text[at] == ',') whole = at;
    // Parse refuses whatever follows the array.
    return at < text.size() && !Trimmed(text.substr(at + 1)).empty() ? text.size() : whole;
  }

  absl::Status Parse(std::string_view text, Place place, TapeWriter& out) const override {
    dom::parser parser;
    RecordCopier copier(place, out);
    const char* counted = text.data();
    const auto move_to = [&](std::string_view part) {
      place.line += std::count(std::exchange(counted, part.data()), part.data(), '\n');
    };
    size_t at = text.find_first_of("[,");
    for (size_t end = 0; at < text.size() && text[at] != ']'; at = end) {
      end = ElementEnd(text, at + 1);
      const std::string_view element = Trimmed(text.substr(at + 1, end - at - 1));
      move_to(element);
      if (element.empty() && text[at] == '[' && text.substr(end).starts_with(']')) continue;
      dom::object record;
      const simdjson::error_code error =
          parser.parse(element.data(), element.size(), /*realloc_if_needed=*/false).get(record);
      // Never set aside: after a stray quote or bracket, no element's end is certain.
      if (error != simdjson::SUCCESS) return BadInput(place, DiagnoseElement(element));
      out.BeginRecord(place.line, element);
      RETURN_IF_ERROR(out.EndRecord(copier.CopyRecord(record, element)));
    }
    const std::string_view rest = Trimmed(text.substr(std::min(at + 1, text.size())));
    if (rest.empty()) return absl::OkStatus();
    move_to(rest);
    return BadInput(place, Quoted(rest), " follows the array; a file holds one array");
  }

  absl::Status CheckEnd(std::string_view text, Place end) const override {
    if (Trimmed(text).ends_with(']')) return absl::OkStatus();
    return BadInput(end, "the file does not end with the ] of its array; it may be cut off");
  }

 private:
  static std::string DiagnoseElement(std::string_view element) {
    if (element.empty()) return "invalid JSON: a comma has no element beside it; remove it";
    if (element.front() != '{') return Concat(Quoted(element), " is not a JSON object; remove it");
    const std::optional<std::string_view> rest = SplitObject(element).rest;
    if (rest && !rest->empty()) return Concat("invalid JSON: no comma before ", Quoted(*rest));
    return DiagnoseObject(element);
  }
};

}  // namespace

std::unique_ptr<Parser> NewJsonLinesParser() { return std::make_unique<JsonLinesParser>(); }

std::unique_ptr<Parser> NewJsonArrayParser() { return std::make_unique<JsonArrayParser>(); }

absl::Status AddJsonCell(std::string_view text, std::string_view field, KeyId key,
                         const Place& place, TapeWriter& out) {
  thread_local dom::parser parser;  // Keeps its buffers from cell to cell.
  dom::element value;
  if (parser.parse(text.data(), text.size()).get(value) != simdjson::SUCCESS) {
    return BadInput(place, "field ", Quoted(field), ": ", Quoted(text),
                    " is not JSON, as the header says it is; correct the value");
  }
  return RecordCopier(place, out).CopyCell(value, field, key);
}

}  // namespace rowloom::format
