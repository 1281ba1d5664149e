#include "format/json_parser.h"

#include <simdjson.h>

#include "absl/strings/ascii.h"
#include "format/limits.h"

namespace rowloom::format {
namespace {

namespace dom = simdjson::dom;

static_assert(Parser::kPadding >= simdjson::SIMDJSON_PADDING);

// Copies one parsed line to the tape.
class RecordCopier {
 public:
  RecordCopier(const Place& place, TapeWriter& out) : place_(place), out_(out) {}

  absl::Status CopyMembers(dom::object object, KeyId parent, int depth) {
    for (const auto [name, value] : object) {
      if (name == kInnerListField) [[unlikely]]
        return Refuse(name, "this name is reserved");
      if (depth == 1) field_ = name;
      RETURN_IF_ERROR(CopyValue(value, out_.AddKey(parent, name), depth));
    }
    out_.EndMembers();
    return absl::OkStatus();
  }

 private:
  [[gnu::always_inline]] absl::Status CopyValue(dom::element value, KeyId key, int depth) {
    switch (value.type()) {
      case dom::element_type::STRING: out_.AddString(key, value.get_string().value_unsafe()); break;
      case dom::element_type::INT64: out_.AddNumber(key, value.get_int64().value_unsafe()); break;
      case dom::element_type::UINT64: out_.AddNumber(key, value.get_uint64().value_unsafe()); break;
      case dom::element_type::DOUBLE: out_.AddNumber(key, value.get_double().value_unsafe()); break;
      case dom::element_type::BOOL: out_.AddBool(key, value.get_bool().value_unsafe()); break;
      case dom::element_type::NULL_VALUE: out_.AddNull(); break;
      default: return CopyNested(value, key, depth + 1);
    }
    return absl::OkStatus();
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
  std::string_view field_;
};

std::string Diagnose(std::string_view line, simdjson::error_code error) {
  if (error == simdjson::UTF8_ERROR) return std::string(kNotUtf8);
  if (line.starts_with('[')) {
    return "this is a JSON array, not an object a line; convert the file with jq -c '.[]'";
  }
  if (line == "{") return "an object spans several lines; convert the file with jq -c .";
  if (!line.starts_with('{')) {
    return Concat(Quoted(line), " is not a JSON object; remove the line, or pass --format");
  }
  const std::string cause = [&]() -> std::string {
    if (error == simdjson::DEPTH_ERROR)
      return Concat("values nest more than ", kMaxNesting, " deep");
    if (line.ends_with("},")) return "a comma follows the object";
    if (!line.ends_with('}')) return "the line ends before the object does";
    switch (error) {
      case simdjson::NUMBER_ERROR: return "a number is malformed, or too long to be without quotes";
      case simdjson::STRING_ERROR: return "a string has a bad escape, or half a surrogate pair";
      case simdjson::UNESCAPED_CHARS: return "a string has a raw tab or other control character";
      case simdjson::UNCLOSED_STRING: return "a string is not closed";
      default: return "a comma, colon, bracket or value is missing or out of place";
    }
  }();
  return Concat("invalid JSON: ", cause, "; mend or remove ", Quoted(line));
}

class JsonLinesParser : public Parser {
 public:
  char line_end() const override { return '\n'; }

  size_t WholeRecords(std::string_view text) const override { return text.rfind('\n') + 1; }

  absl::Status Parse(std::string_view text, Place place, TapeWriter& out) const override {
    dom::parser parser;
    RecordCopier copier(place, out);
    for (; !text.empty(); ++place.line) {
      std::string_view line = ToStd(absl::StripAsciiWhitespace(ToAbsl(TakeLine(text, '\n'))));
      // Files that were joined keep their marks.
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      if (line.empty()) continue;
      dom::object record;
      const simdjson::error_code error =
          parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(record);
      if (error != simdjson::SUCCESS) return BadInput(place, Diagnose(line, error));
      out.BeginRecord(place.line);
      RETURN_IF_ERROR(copier.CopyMembers(record, kRecordKey, 1));
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Parser> NewJsonLinesParser() { return std::make_unique<JsonLinesParser>(); }

}  // namespace rowloom::format
