#include "format/convert.h"

#include <google/protobuf/descriptor.h>

#include <bit>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "base/status.h"

namespace rowloom::format {
namespace {

bool IsText(const Item& item) { return item.token == Token::kString || item.is_cell(); }

// A JSON string may spell a number too, as protobuf's JSON does for 64-bit ones.
Scalar ScalarOf(const Item& item) {
  switch (item.token) {
    case Token::kFalse: return {false, trait::kBool};
    case Token::kTrue: return {true, trait::kBool};
    case Token::kInt:
      return {static_cast<int64_t>(item.bits), TraitsOf(static_cast<int64_t>(item.bits))};
    case Token::kUint: return {item.bits, TraitsOf(item.bits)};
    case Token::kReal: return {std::bit_cast<double>(item.bits), trait::kReal};
    default: return IsText(item) ? ParseScalar(item.text, MarkOf(item.token)) : Scalar{};
  }
}

// False for a list, an object or a null.
bool Spell(const Item& item, std::string& out) {
  out.clear();
  switch (item.token) {
    case Token::kFalse: out = "false"; break;
    case Token::kTrue: out = "true"; break;
    case Token::kInt: out = std::to_string(static_cast<int64_t>(item.bits)); break;
    case Token::kUint: out = std::to_string(item.bits); break;
    case Token::kReal: AppendJsonReal(std::bit_cast<double>(item.bits), out); break;
    default: return false;
  }
  return true;
}

// 3.0 is a whole number. 1.23457E+11 is one that was rounded, and so may be a double from 2^53 up.
bool IsWhole(const Scalar& scalar) {
  if ((scalar.traits & trait::kInteger) != 0) return true;
  if ((scalar.traits & (trait::kReal | trait::kExponent | trait::kGrouped)) != trait::kReal) {
    return false;
  }
  const double real = std::get<double>(scalar.value);
  return std::trunc(real) == real && std::abs(real) < 0x1p53;
}

bool ParseLeniently(std::string_view text, FieldKind kind, Value& value) {
  switch (kind) {
    case FieldKind::kBool: return absl::SimpleAtob(ToAbsl(text), &value.emplace<bool>());
    case FieldKind::kInt: return absl::SimpleAtoi(ToAbsl(text), &value.emplace<int64_t>());
    case FieldKind::kUint: return absl::SimpleAtoi(ToAbsl(text), &value.emplace<uint64_t>());
    default:
      return absl::SimpleAtod(ToAbsl(text), &value.emplace<double>()) &&
             std::isfinite(std::get<double>(value));
  }
}

bool ConvertNumber(const Item& item, FieldKind kind, Spelling spelling, Value& value) {
  const Scalar scalar = ScalarOf(item);
  const auto has = [&](Traits any) { return (scalar.traits & any) != 0; };
  const bool lenient = spelling == Spelling::kLenient;
  value = scalar.value;
  if (kind == FieldKind::kInt || kind == FieldKind::kUint) {
    if (IsWhole(scalar)) return true;
  } else if (kind == FieldKind::kBool) {
    if (has(trait::kBool)) return true;
  } else if (has(trait::kInteger | trait::kReal | trait::kNonFinite)) {
    return lenient || !has(trait::kWide);
  }
  return lenient && IsText(item) && ParseLeniently(item.text, kind, value);
}

}  // namespace

bool Convert(const Item& item, FieldKind kind, Spelling spelling, Value& value,
             std::string& buffer) {
  switch (kind) {
    case FieldKind::kString:
      if (!IsText(item) && !Spell(item, buffer)) return false;
      value = IsText(item) ? item.text : buffer;
      return true;
    case FieldKind::kBytes:
      if (!IsText(item) || !(absl::Base64Unescape(ToAbsl(item.text), &buffer) ||
                             absl::WebSafeBase64Unescape(ToAbsl(item.text), &buffer))) {
        return false;
      }
      value = std::string_view(buffer);
      return true;
    case FieldKind::kEnum:
      if (ConvertNumber(item, FieldKind::kInt, Spelling::kExact, value)) return true;
      value = item.text;
      return IsText(item);
    case FieldKind::kMessage: return false;
    default: return ConvertNumber(item, kind, spelling, value);
  }
}

absl::StatusOr<RowId> ConvertId(const Item& item, FieldKind kind) {
  if (item.token == Token::kInt && kind == FieldKind::kInt) return static_cast<RowId>(item.bits);
  const Scalar scalar = ScalarOf(item);
  const auto has = [&](Traits any) { return (scalar.traits & any) != 0; };
  // JSON's 1.23457e11 cannot be told from 123457000000.0, so only text may have a ".0".
  if (IsWhole(scalar) && item.token != Token::kReal) {
    if (has(trait::kReal) && kind == FieldKind::kInt) {
      return static_cast<RowId>(std::get<double>(scalar.value));
    }
    if (has(kind == FieldKind::kUint ? trait::kNegative | trait::kReal : trait::kUnsigned)) {
      return InvalidArgument("the id ", Describe(item), " does not fit ",
                             kind == FieldKind::kUint ? "an unsigned" : "a signed",
                             " 64-bit integer");
    }
    const auto* small = std::get_if<int64_t>(&scalar.value);
    return small != nullptr ? *small : static_cast<RowId>(std::get<uint64_t>(scalar.value));
  }
  if (has(trait::kExponent) || item.token == Token::kReal) {
    return InvalidArgument("the id ", Describe(item), " is a floating-point number, and may have ",
                           "been rounded; export the ids again with all their digits");
  }
  return InvalidArgument(Describe(item), " is not an id, which is a 64-bit whole number with no ",
                         "leading zeros; pass --id with another field, or --row-numbers");
}

std::string Describe(const Item& item) {
  if (IsText(item)) return Quoted(item.text);
  if (std::string text; Spell(item, text)) return text;
  if (item.token == Token::kNull) return "an empty value";
  return item.token == Token::kList ? "a list" : "an object";
}

std::string Describe(const Field& field) {
  switch (field.kind) {
    case FieldKind::kBool: return "true or false";
    case FieldKind::kInt:
    case FieldKind::kUint: return Concat("whole numbers (", field.descriptor->type_name(), ")");
    case FieldKind::kFloat:
    case FieldKind::kDouble: return Concat("numbers (", field.descriptor->type_name(), ")");
    case FieldKind::kString: return "text";
    case FieldKind::kBytes: return "bytes in base64";
    case FieldKind::kEnum: return Concat("values of ", field.descriptor->enum_type()->full_name());
    default: break;
  }
  const google::protobuf::Descriptor& nested = *field.descriptor->message_type();
  const bool is_list = nested.field_count() > 0 && nested.field(0)->json_name() == kInnerListField;
  return is_list ? "lists" : "objects";
}

}  // namespace rowloom::format
