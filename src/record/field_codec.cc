#include "record/field_codec.h"

#include <google/protobuf/descriptor.h>

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/status.h"

namespace rowloom::record {
namespace {

using Proto = google::protobuf::FieldDescriptor;

WireType WireTypeOf(Proto::Type type) {
  switch (type) {
    case Proto::TYPE_DOUBLE:
    case Proto::TYPE_FIXED64:
    case Proto::TYPE_SFIXED64: return WireType::kFixed64;
    case Proto::TYPE_FLOAT:
    case Proto::TYPE_FIXED32:
    case Proto::TYPE_SFIXED32: return WireType::kFixed32;
    case Proto::TYPE_STRING:
    case Proto::TYPE_BYTES:
    case Proto::TYPE_GROUP:
    case Proto::TYPE_MESSAGE: return WireType::kSized;
    default: return WireType::kVarint;
  }
}

// The value as a T, sign-extended to 64 bits, if it is a whole number in T's range.
template <typename T>
std::optional<uint64_t> AsInteger(const Value& value) {
  const auto fit = [](auto number) -> std::optional<uint64_t> {
    return std::in_range<T>(number) ? std::optional(static_cast<uint64_t>(number)) : std::nullopt;
  };
  if (const auto* number = std::get_if<int64_t>(&value)) return fit(*number);
  if (const auto* number = std::get_if<uint64_t>(&value)) return fit(*number);
  // Beyond 2^53 a double may be the rounded form of another integer.
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr || std::trunc(*real) != *real || std::abs(*real) > 0x1p53)
    return std::nullopt;
  return fit(static_cast<int64_t>(*real));
}

std::optional<uint64_t> ZigZagged(std::optional<uint64_t> bits) {
  return bits.has_value() ? std::optional(ZigZag(static_cast<int64_t>(*bits))) : std::nullopt;
}

std::optional<double> AsReal(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* number = std::get_if<int64_t>(&value)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<uint64_t>(&value)) return static_cast<double>(*number);
  return std::nullopt;
}

std::string Describe(const Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return Quoted(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  return std::visit([](const auto& number) { return Concat(number); }, value);
}

}  // namespace

std::string_view EnumName(const Proto& field, int number) {
  const auto* value = field.enum_type()->FindValueByNumber(number);
  if (value == nullptr) return "";
  return {value->name().data(), value->name().size()};
}

FieldCodec::FieldCodec(const Field& field)
    : field_(&field),
      proto_type_(field.descriptor->type()),
      wire_type_(WireTypeOf(field.descriptor->type())),
      packed_(field.descriptor->is_packed()),
      has_presence_(field.descriptor->has_presence()) {}

absl::Status FieldCodec::Append(std::span<const Value> values, std::string& out) const {
  const bool packed = packed_ && !values.empty();
  if (packed) AppendTag(out, field_->number, WireType::kSized);
  const size_t start = out.size();
  for (const Value& value : values) {
    if (!packed) AppendTag(out, field_->number, wire_type_);
    if (!AppendUntagged(value, out)) {
      return InvalidArgument(Describe(value), " does not fit the type ",
                             field_->descriptor->type_name());
    }
  }
  if (packed) {
    std::string size;
    AppendVarint(size, out.size() - start);
    out.insert(start, size);
  }
  return absl::OkStatus();
}

bool FieldCodec::AppendUntagged(const Value& value, std::string& out) const {
  if (wire_type_ == WireType::kSized) {
    const auto* bytes = std::get_if<std::string_view>(&value);
    if (bytes != nullptr) AppendSized(out, *bytes);
    return bytes != nullptr;
  }
  const std::optional<uint64_t> bits = EncodeNumber(value);
  if (!bits.has_value()) return false;
  switch (wire_type_) {
    case WireType::kFixed32: AppendFixed(out, static_cast<uint32_t>(*bits)); break;
    case WireType::kFixed64: AppendFixed(out, *bits); break;
    default: AppendVarint(out, *bits);
  }
  return true;
}

std::optional<uint64_t> FieldCodec::EncodeNumber(const Value& value) const {
  switch (proto_type_) {
    case Proto::TYPE_INT64:
    case Proto::TYPE_SFIXED64: return AsInteger<int64_t>(value);
    case Proto::TYPE_INT32:
    case Proto::TYPE_SFIXED32: return AsInteger<int32_t>(value);
    case Proto::TYPE_UINT64:
    case Proto::TYPE_FIXED64: return AsInteger<uint64_t>(value);
    case Proto::TYPE_UINT32:
    case Proto::TYPE_FIXED32: return AsInteger<uint32_t>(value);
    case Proto::TYPE_SINT64: return ZigZagged(AsInteger<int64_t>(value));
    case Proto::TYPE_SINT32: return ZigZagged(AsInteger<int32_t>(value));
    case Proto::TYPE_BOOL:
      if (const auto* flag = std::get_if<bool>(&value)) return *flag;
      break;
    case Proto::TYPE_DOUBLE:
      if (const auto real = AsReal(value)) return std::bit_cast<uint64_t>(*real);
      break;
    case Proto::TYPE_FLOAT:
      if (const auto real = AsReal(value)) {
        const auto narrow = static_cast<float>(*real);
        if (std::isinf(narrow) == std::isinf(*real)) return std::bit_cast<uint32_t>(narrow);
      }
      break;
    default:
      const auto* name = std::get_if<std::string_view>(&value);
      if (name == nullptr) return AsInteger<int32_t>(value);
      const auto* named = field_->descriptor->enum_type()->FindValueByName(std::string(*name));
      if (named != nullptr) return static_cast<uint64_t>(int64_t{named->number()});
  }
  return std::nullopt;
}

bool FieldCodec::Decode(const WireField& wire, std::vector<Value>& out) const {
  if (wire.type == wire_type_) {
    out.push_back(wire_type_ == WireType::kSized ? Value(wire.content) : DecodeNumber(wire.bits));
    return true;
  }
  if (wire.type != WireType::kSized || !field_->repeated) return false;
  WireField element{.type = wire_type_};
  for (std::string_view rest = wire.content; !rest.empty();) {
    if (!ConsumeValue(rest, element)) return false;
    out.push_back(DecodeNumber(element.bits));
  }
  return true;
}

Value FieldCodec::DecodeNumber(uint64_t bits) const {
  switch (proto_type_) {
    case Proto::TYPE_BOOL: return bits != 0;
    case Proto::TYPE_INT32:
    case Proto::TYPE_SFIXED32: return int64_t{static_cast<int32_t>(bits)};
    case Proto::TYPE_UINT32:
    case Proto::TYPE_FIXED32: return int64_t{static_cast<uint32_t>(bits)};
    case Proto::TYPE_SINT32:
    case Proto::TYPE_SINT64: return UnZigZag(bits);
    case Proto::TYPE_UINT64:
    case Proto::TYPE_FIXED64: return bits;
    case Proto::TYPE_FLOAT: return double{std::bit_cast<float>(static_cast<uint32_t>(bits))};
    case Proto::TYPE_DOUBLE: return std::bit_cast<double>(bits);
    case Proto::TYPE_ENUM: return EnumName(*field_->descriptor, static_cast<int>(bits));
    default: return static_cast<int64_t>(bits);
  }
}

}  // namespace rowloom::record
