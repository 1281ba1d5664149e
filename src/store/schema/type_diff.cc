#include "store/schema/type_diff.h"

#include <google/protobuf/descriptor.h>

#include "base/status.h"

namespace rowloom::store {
namespace {

namespace pb = google::protobuf;

std::string NameOf(const pb::FieldDescriptor& field) {
  const bool inferred = field.file()->package() == ToAbsl(RecordType::kInferredPackage);
  return std::string(inferred ? field.json_name() : field.name());
}

// Everything about a field that decides how its bytes read, as a .proto file would put it.
std::string Declaration(const pb::FieldDescriptor& field) {
  std::string label = field.is_repeated() ? "repeated " : field.has_presence() ? "optional " : "";
  if (field.is_map()) label = "map ";
  if (const pb::OneofDescriptor* oneof = field.real_containing_oneof()) {
    label = Concat("oneof ", oneof->name(), " ");
  }
  return Concat(label, field.type_name(), " ", NameOf(field), " = ", field.number());
}

absl::Status Conflict(std::string_view stored, std::string_view given) {
  return FailedPrecondition("it stores `", stored, "`, which `", given,
                            "` would misread; keep the old declaration, and add a new field");
}

class Differ {
 public:
  absl::Status Compare(const pb::Descriptor& stored, const pb::Descriptor& given) {
    if (!diff_.messages.emplace(&stored, &given).second) return absl::OkStatus();
    for (int i = 0; i < stored.field_count(); ++i) {
      const pb::FieldDescriptor& field = *stored.field(i);
      if (given.FindFieldByNumber(field.number()) == nullptr) diff_.lacking = NameOf(field);
    }
    for (int i = 0; i < given.field_count(); ++i) {
      RETURN_IF_ERROR(CompareField(stored, *given.field(i)));
    }
    return absl::OkStatus();
  }

  const TypeDiff& diff() const { return diff_; }

 private:
  absl::Status CompareField(const pb::Descriptor& stored, const pb::FieldDescriptor& field) {
    if (field.type() == pb::FieldDescriptor::TYPE_GROUP) {
      return InvalidArgument("field ", Quoted(NameOf(field)), " is a group; make it a message");
    }
    const pb::FieldDescriptor* old = stored.FindFieldByNumber(field.number());
    if (old == nullptr) old = stored.FindFieldByName(field.name());
    if (old == nullptr) {
      diff_.added = NameOf(field);
      old = &field;  // Compared with itself, a new message is still searched for groups.
    }
    if (Declaration(*old) != Declaration(field)) {
      return Conflict(Declaration(*old), Declaration(field));
    }
    if (field.enum_type() != nullptr) return CompareEnums(*old->enum_type(), *field.enum_type());
    if (field.message_type() == nullptr) return absl::OkStatus();
    return Compare(*old->message_type(), *field.message_type());
  }

  absl::Status CompareEnums(const pb::EnumDescriptor& stored, const pb::EnumDescriptor& given) {
    diff_.enums.emplace(&stored, &given);
    for (int i = 0; i < stored.value_count(); ++i) {
      const pb::EnumValueDescriptor& value = *stored.value(i);
      if (given.FindValueByName(value.name()) == nullptr) diff_.lacking = value.name();
    }
    for (int i = 0; i < given.value_count(); ++i) {
      const pb::EnumValueDescriptor& value = *given.value(i);
      const pb::EnumValueDescriptor* old = stored.FindValueByName(value.name());
      if (old == nullptr) {
        diff_.added = value.name();
      } else if (old->number() != value.number()) {
        return Conflict(Concat(old->name(), " = ", old->number()),
                        Concat(value.name(), " = ", value.number()));
      }
    }
    return absl::OkStatus();
  }

  TypeDiff diff_;
};

}  // namespace

absl::StatusOr<TypeDiff> DiffTypes(const RecordType& stored, const pb::Descriptor& given) {
  Differ differ;
  RETURN_IF_ERROR(differ.Compare(stored.descriptor(), given));
  return differ.diff();
}

}  // namespace rowloom::store
