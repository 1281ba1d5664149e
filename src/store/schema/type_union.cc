#include "store/schema/type_union.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/status.h"

namespace rowloom::store {
namespace {

namespace pb = google::protobuf;

template <typename Protos, typename Name>
auto* Named(Protos& protos, const Name& name) {
  const auto found = std::find_if(protos.begin(), protos.end(),
                                  [&](const auto& proto) { return proto.name() == name; });
  return found == protos.end() ? nullptr : &*found;
}

pb::FileDescriptorProto& ProtoOf(const pb::FileDescriptor& file, pb::FileDescriptorSet& files) {
  return *Named(*files.mutable_file(), file.name());
}

pb::DescriptorProto& ProtoOf(const pb::Descriptor& message, pb::FileDescriptorSet& files) {
  const pb::Descriptor* outer = message.containing_type();
  return *Named(outer != nullptr ? *ProtoOf(*outer, files).mutable_nested_type()
                                 : *ProtoOf(*message.file(), files).mutable_message_type(),
                message.name());
}

pb::EnumDescriptorProto& ProtoOf(const pb::EnumDescriptor& type, pb::FileDescriptorSet& files) {
  const pb::Descriptor* outer = type.containing_type();
  return *Named(outer != nullptr ? *ProtoOf(*outer, files).mutable_enum_type()
                                 : *ProtoOf(*type.file(), files).mutable_enum_type(),
                type.name());
}

// Adds the messages and enums that `from` declares and `into` lacks. Both are files or messages.
template <typename Proto, typename Messages>
void CarryTypes(Proto& from, Proto& into, Messages messages) {
  for (const pb::DescriptorProto& message : *messages(from)) {
    if (Named(*messages(into), message.name()) == nullptr) *messages(into)->Add() = message;
  }
  for (const pb::EnumDescriptorProto& type : from.enum_type()) {
    if (Named(*into.mutable_enum_type(), type.name()) == nullptr) *into.add_enum_type() = type;
  }
}

// Protobuf wants a oneof's members side by side, and the oneofs behind `optional` fields last.
void SetFields(std::vector<std::pair<pb::FieldDescriptorProto, std::string>> fields,
               pb::DescriptorProto& message) {
  std::ranges::sort(fields, {}, [](const auto& field) {
    return std::tuple(field.first.proto3_optional(), field.second, field.first.number());
  });
  message.clear_field();
  message.clear_oneof_decl();
  for (auto& [field, oneof] : fields) {
    if (!oneof.empty()) {
      if (Named(*message.mutable_oneof_decl(), oneof) == nullptr) {
        message.add_oneof_decl()->set_name(oneof);
      }
      field.set_oneof_index(message.oneof_decl_size() - 1);
    }
    *message.add_field() = std::move(field);
  }
}

void CarryFields(pb::DescriptorProto& from, pb::DescriptorProto& into) {
  std::vector<std::pair<pb::FieldDescriptorProto, std::string>> fields;
  for (const pb::DescriptorProto* message : {&into, &from}) {
    for (const pb::FieldDescriptorProto& field : message->field()) {
      if (message == &from && Named(*into.mutable_field(), field.name()) != nullptr) continue;
      fields.emplace_back(
          field, field.has_oneof_index() ? message->oneof_decl(field.oneof_index()).name() : "");
    }
  }
  if (std::ssize(fields) == into.field_size()) return;
  SetFields(std::move(fields), into);
  into.clear_reserved_range();
  into.clear_reserved_name();
  CarryTypes(from, into, [](pb::DescriptorProto& proto) { return proto.mutable_nested_type(); });
}

void CarryValues(const pb::EnumDescriptorProto& from, pb::EnumDescriptorProto& into) {
  into.clear_reserved_range();
  into.clear_reserved_name();
  for (const pb::EnumValueDescriptorProto& value : from.value()) {
    if (Named(*into.mutable_value(), value.name()) == nullptr) *into.add_value() = value;
  }
}

}  // namespace

absl::StatusOr<RecordType> UniteTypes(const RecordType& stored, const RecordType& given,
                                      const TypeDiff& diff) {
  if (diff.lacking.empty()) {
    return RecordType::FromDescriptorSet(given.DescriptorSet(), given.name());
  }
  pb::FileDescriptorSet from;
  pb::FileDescriptorSet into;
  if (!from.ParseFromString(stored.DescriptorSet()) ||
      !into.ParseFromString(given.DescriptorSet())) {
    return Internal("a type's descriptors do not parse");
  }
  // A new message or enum is paired with itself.
  for (const auto& [old, fresh] : diff.messages) {
    if (old == fresh) continue;
    CarryFields(ProtoOf(*old, from), ProtoOf(*fresh, into));
    if (old->file()->name() != fresh->file()->name()) continue;
    CarryTypes(ProtoOf(*old->file(), from), ProtoOf(*fresh->file(), into),
               [](pb::FileDescriptorProto& proto) { return proto.mutable_message_type(); });
  }
  for (const auto& [old, fresh] : diff.enums) {
    if (old != fresh) CarryValues(ProtoOf(*old, from), ProtoOf(*fresh, into));
  }

  absl::StatusOr<RecordType> united =
      RecordType::FromDescriptorSet(into.SerializeAsString(), given.name());
  if (united.ok()) return united;
  return FailedPrecondition("the type adds ", Quoted(diff.added), " but lacks ",
                            Quoted(diff.lacking), ", which the table stores, and the two clash (",
                            united.status().message(), "); keep the old declaration as well");
}

}  // namespace rowloom::store
