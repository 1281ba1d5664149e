#include "rowloom/record.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message.h>

#include <utility>

#include "base/status.h"
#include "record/field_codec.h"

namespace rowloom {
namespace {

namespace pb = google::protobuf;

// Element `i` of a repeated field, or the value of a single one.
Value ValueAt(const pb::Message& message, const pb::FieldDescriptor* field, int i,
              std::string& scratch) {
  const pb::Reflection& r = *message.GetReflection();
  const auto get = [&](auto single, auto repeated) {
    return field->is_repeated() ? (r.*repeated)(message, field, i) : (r.*single)(message, field);
  };
  using R = pb::Reflection;
  using F = pb::FieldDescriptor;
  switch (field->cpp_type()) {
    case F::CPPTYPE_BOOL: return get(&R::GetBool, &R::GetRepeatedBool);
    case F::CPPTYPE_INT32: return int64_t{get(&R::GetInt32, &R::GetRepeatedInt32)};
    case F::CPPTYPE_UINT32: return int64_t{get(&R::GetUInt32, &R::GetRepeatedUInt32)};
    case F::CPPTYPE_INT64: return get(&R::GetInt64, &R::GetRepeatedInt64);
    case F::CPPTYPE_UINT64: return get(&R::GetUInt64, &R::GetRepeatedUInt64);
    case F::CPPTYPE_FLOAT: return double{get(&R::GetFloat, &R::GetRepeatedFloat)};
    case F::CPPTYPE_DOUBLE: return get(&R::GetDouble, &R::GetRepeatedDouble);
    case F::CPPTYPE_ENUM:
      return record::EnumName(*field, get(&R::GetEnumValue, &R::GetRepeatedEnumValue));
    default: {
      return std::string_view(field->is_repeated()
                                  ? r.GetRepeatedStringReference(message, field, i, &scratch)
                                  : r.GetStringReference(message, field, &scratch));
    }
  }
}

absl::StatusOr<const Field*> FindScalar(const RecordType& type, std::string_view name) {
  ASSIGN_OR_RETURN(const Field* field, type.FindField(name));
  if (field->kind == FieldKind::kMessage) {
    return InvalidArgument("field ", Quoted(name), " is a message; reach it through message()");
  }
  return field;
}

}  // namespace

Record::Record(RecordType type) : type_(std::move(type)), message_(type_.NewMessage()) {}

Record::Record(const Record& other) : Record(other.type_) { message_->CopyFrom(*other.message_); }

Record::Record(Record&& other) noexcept = default;

// A message must go before its type does, so the two are swapped and never assigned one by one.
Record& Record::operator=(Record other) noexcept {
  std::swap(type_, other.type_);
  std::swap(message_, other.message_);
  return *this;
}

Record::~Record() = default;

absl::StatusOr<std::vector<Value>> Record::GetAll(std::string_view field) const {
  ASSIGN_OR_RETURN(const Field* found, FindScalar(type_, field));
  const pb::FieldDescriptor* descriptor = found->descriptor;
  const pb::Reflection& reflection = *message_->GetReflection();
  const int count = found->repeated
                        ? reflection.FieldSize(*message_, descriptor)
                        : !descriptor->has_presence() || reflection.HasField(*message_, descriptor);
  std::vector<Value> values(count);
  for (int i = 0; i < count; ++i) values[i] = ValueAt(*message_, descriptor, i, scratch_);
  return values;
}

absl::StatusOr<std::optional<Value>> Record::GetSingle(std::string_view name,
                                                       const Value& like) const {
  ASSIGN_OR_RETURN(const Field* field, FindScalar(type_, name));
  if (field->repeated) return InvalidArgument("field ", Quoted(name), " is a list; use GetAll");
  const Value value = ValueAt(*message_, field->descriptor, 0, scratch_);
  if (value.index() != like.index()) {
    return InvalidArgument("field ", Quoted(name), " holds ", field->descriptor->type_name(),
                           ", which is not the type asked for");
  }
  ASSIGN_OR_RETURN(const std::vector<Value> values, GetAll(name));
  return values.empty() ? std::nullopt : std::optional(value);
}

absl::Status Record::Set(std::string_view field, const Value& value) {
  return Store(field, value, /*repeated=*/false);
}

absl::Status Record::Add(std::string_view field, const Value& value) {
  return Store(field, value, /*repeated=*/true);
}

absl::Status Record::Store(std::string_view name, const Value& value, bool repeated) {
  ASSIGN_OR_RETURN(const Field* field, FindScalar(type_, name));
  if (field->repeated != repeated) {
    return InvalidArgument("field ", Quoted(name),
                           repeated ? " is not a list; use Set" : " is a list; use Add");
  }
  const auto* text = std::get_if<std::string_view>(&value);
  if (field->kind == FieldKind::kString && text != nullptr && !IsValidUtf8(*text)) {
    return InvalidArgument("field ", Quoted(name), ": ", Quoted(*text), " is not UTF-8");
  }
  // Merging a field's wire bytes replaces a single value, and appends to a list.
  std::string wire;
  RETURN_IF_ERROR(Annotate(record::FieldCodec(*field).Append(value, wire), "field ", Quoted(name)));
  pb::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(wire.data()),
                                 static_cast<int>(wire.size()));
  if (message_->MergePartialFromCodedStream(&input)) return absl::OkStatus();
  return InvalidArgument("field ", Quoted(name), ": the value is too large");
}

absl::Status Record::Clear(std::string_view field) {
  ASSIGN_OR_RETURN(const Field* found, type_.FindField(field));
  message_->GetReflection()->ClearField(message_.get(), found->descriptor);
  return absl::OkStatus();
}

}  // namespace rowloom
