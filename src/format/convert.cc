#include "format/convert.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "base/status.h"
#include "format/json_text.h"

namespace rowloom::format {
namespace {

bool IsText(const Item& item) { return item.token == Token::kString || item.token == Token::kCell; }

// A JSON string may spell a number too, as protobuf's JSON does for 64-bit ones.
Scalar ScalarOf(const Item& item) {
  switch (item.token) {
    case Token::kFalse: return {false, trait::kBool};
    case Token::kTrue: return {true, trait::kBool};
    case Token::kDecimal:
      if (item.places > 0) return {item.decimal().ToDouble(), trait::kReal};
      [[fallthrough]];
    case Token::kInt:
      return {static_cast<int64_t>(item.bits), TraitsOf(static_cast<int64_t>(item.bits))};
    case Token::kUint: return {item.bits, TraitsOf(item.bits)};
    case Token::kReal: return {std::bit_cast<double>(item.bits), trait::kReal};
    case Token::kRounded:
      return {std::bit_cast<double>(item.bits), trait::kReal | trait::kExponent};
    default: return IsText(item) ? ParseScalar(item.text, item.notation) : Scalar{};
  }
}

// The item as text, which may be in `buffer`. nullopt for a list, an object or a null.
std::optional<std::string_view> Spell(const Item& item, ByteBuffer& buffer) {
  if (IsText(item)) return item.text;
  buffer.Truncate(0);
  switch (item.token) {
    case Token::kFalse: return "false";
    case Token::kTrue: return "true";
    case Token::kInt:
    case Token::kDecimal: item.decimal().AppendTo(buffer); break;
    case Token::kUint: buffer.Put(std::to_string(item.bits)); break;
    case Token::kReal:
    case Token::kRounded: AppendJsonReal(std::bit_cast<double>(item.bits), buffer); break;
    default: return std::nullopt;
  }
  return buffer.view();
}

// What the input had as text, even if the tape has it as a number.
bool WasText(const Item& item) { return IsText(item) || item.token == Token::kDecimal; }

// 3.0 is a whole number. 1.23457E+11 is one that was rounded, and so may be a double from 2^53 up.
bool IsWhole(const Scalar& scalar) {
  if ((scalar.traits & trait::kInteger) != 0) return true;
  if ((scalar.traits & (trait::kReal | trait::kExponent | trait::kMaybeGrouped)) != trait::kReal) {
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

bool ConvertNumber(const Item& item, FieldKind kind, Spelling spelling, Value& value,
                   ByteBuffer& buffer) {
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
  return lenient && WasText(item) && ParseLeniently(*Spell(item, buffer), kind, value);
}

bool ConvertBytes(const Item& item, Value& value, ByteBuffer& buffer) {
  if (!WasText(item)) return false;
  const absl::string_view text = ToAbsl(*Spell(item, buffer));
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes) && !absl::WebSafeBase64Unescape(text, &bytes)) {
    return false;
  }
  buffer.Truncate(0);
  buffer.Put(bytes);
  value = buffer.view();
  return true;
}

}  // namespace

const Field* FieldForKey(const RecordType& type, std::string_view key) {
  const std::span<const Field> fields = type.fields();
  auto found = std::ranges::find(fields, key, &Field::name);
  if (found == fields.end() && !type.inferred()) {
    found = std::ranges::find_if(
        fields, [&](const Field& field) { return field.descriptor->json_name() == key; });
  }
  return found == fields.end() ? nullptr : &*found;
}

bool Convert(const Item& item, FieldKind kind, Spelling spelling, Value& value,
             ByteBuffer& buffer) {
  switch (kind) {
    case FieldKind::kString: {
      const std::optional<std::string_view> text = Spell(item, buffer);
      value = text.value_or("");
      return text.has_value();
    }
    case FieldKind::kBytes: return ConvertBytes(item, value, buffer);
    case FieldKind::kEnum:
      if (ConvertNumber(item, FieldKind::kInt, Spelling::kExact, value, buffer)) return true;
      value = item.text;
      return IsText(item);
    case FieldKind::kMessage: return false;
    default: return ConvertNumber(item, kind, spelling, value, buffer);
  }
}

absl::StatusOr<RowId> ConvertId(const Item& item, FieldKind kind) {
  const Scalar scalar = ScalarOf(item);
  const auto has = [&](Traits any) { return (scalar.traits & any) != 0; };
  if (IsWhole(scalar)) {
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
  if (has(trait::kExponent) ||
      (has(trait::kReal) && std::abs(std::get<double>(scalar.value)) >= 0x1p53)) {
    return InvalidArgument("the id ", Describe(item), " is a floating-point number, and may have ",
                           "been rounded; export the ids again with all their digits");
  }
  return InvalidArgument(Describe(item), " is not an id, which is a 64-bit whole number with no ",
                         "leading zeros; remove the record if it is no row, or pass --id with ",
                         "another field, or --row-numbers");
}

std::string Describe(const Item& item) {
  ByteBuffer buffer;
  if (const std::optional<std::string_view> text = Spell(item, buffer)) {
    return WasText(item) ? Quoted(*text) : std::string(*text);
  }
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
