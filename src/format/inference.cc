// An inferred type is one proto2 file: the row's message first, then one for each nested object.

#include "format/inference.h"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "format/doubts.h"
#include "format/json_text.h"
#include "format/limits.h"

namespace rowloom::format {
namespace {

namespace pb = google::protobuf;
using FieldProto = pb::FieldDescriptorProto;

constexpr std::string_view kRowMessage = "Row";
constexpr std::string_view kMadeUpName = "field_";

// The narrowest type that loses nothing. Text holds any scalar. Objects that are mixed with
// scalars are left for the encoder to refuse, which knows the line.
FieldProto::Type TypeFor(Traits traits) {
  const auto has = [traits](Traits any) { return (traits & any) != 0; };
  if (has(trait::kObject)) return FieldProto::TYPE_MESSAGE;
  if (has(trait::kText)) return FieldProto::TYPE_STRING;
  if (!has(trait::kInteger | trait::kReal)) {
    return has(trait::kBool) && !has(trait::kNonFinite) ? FieldProto::TYPE_BOOL
                                                        : FieldProto::TYPE_STRING;
  }
  if (has(trait::kBool)) return FieldProto::TYPE_STRING;
  if (has(trait::kReal | trait::kNonFinite)) {
    return has(trait::kWide) ? FieldProto::TYPE_STRING : FieldProto::TYPE_DOUBLE;
  }
  if (!has(trait::kUnsigned)) return FieldProto::TYPE_INT64;
  return has(trait::kNegative) ? FieldProto::TYPE_STRING : FieldProto::TYPE_UINT64;
}

bool IsPlainName(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name.front()) && !name.starts_with(kMadeUpName) &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

class TypeBuilder {
 public:
  TypeBuilder() {
    pb::FileDescriptorProto& file = *files_.add_file();
    file.set_name("rowloom/inferred.proto");
    file.set_package(std::string(RecordType::kInferredPackage));
    file.add_message_type()->set_name(std::string(kRowMessage));
  }

  bool Load(const RecordType& type) { return files_.ParseFromString(type.DescriptorSet()); }

  pb::DescriptorProto& row() { return *file().mutable_message_type(0); }

  const FieldProto& AddField(pb::DescriptorProto& message, const std::string& name, Traits traits) {
    int number = 1;
    for (const FieldProto& other : message.field()) number = std::max(number, other.number() + 1);
    FieldProto& field = *message.add_field();
    field.set_name(IsPlainName(name) ? name : Concat(kMadeUpName, number));
    field.set_json_name(name);
    field.set_number(number);
    field.set_type(TypeFor(traits));
    const bool repeated = (traits & trait::kList) != 0;
    field.set_label(repeated ? FieldProto::LABEL_REPEATED : FieldProto::LABEL_OPTIONAL);
    if (field.type() == FieldProto::TYPE_MESSAGE) {
      const std::string nested = Concat("Object", file().message_type_size());
      file().add_message_type()->set_name(nested);
      field.set_type_name(Concat(".", RecordType::kInferredPackage, ".", nested));
    } else if (repeated && field.type() != FieldProto::TYPE_STRING) {
      field.mutable_options()->set_packed(true);
    }
    return field;
  }

  // Null unless the field is a message.
  pb::DescriptorProto* MessageOf(const FieldProto& field) {
    const std::string name = field.type_name().substr(field.type_name().rfind('.') + 1);
    for (pb::DescriptorProto& message : *file().mutable_message_type()) {
      if (message.name() == name) return &message;
    }
    return nullptr;
  }

  absl::StatusOr<RecordType> Build() {
    size_t fields = 0;
    for (const pb::DescriptorProto& message : file().message_type()) fields += message.field_size();
    if (fields > kMaxFields) {
      return InvalidArgument("the table would have ", fields, " fields; the limit is ", kMaxFields);
    }
    return RecordType::FromDescriptorSet(files_.SerializeAsString(),
                                         Concat(RecordType::kInferredPackage, ".", row().name()));
  }

 private:
  pb::FileDescriptorProto& file() { return *files_.mutable_file(files_.file_size() - 1); }

  pb::FileDescriptorSet files_;
};

const FieldProto* FindField(const pb::DescriptorProto& message, const std::string& name) {
  for (const FieldProto& field : message.field()) {
    if (field.json_name() == name) return &field;
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<RecordType> NewInferredType(std::string_view id_field) {
  TypeBuilder builder;
  if (!id_field.empty()) builder.AddField(builder.row(), std::string(id_field), trait::kInteger);
  return builder.Build();
}

absl::StatusOr<std::optional<RecordType>> ExtendType(const RecordType& base, const Keys& keys,
                                                     std::optional<std::string_view> id_key) {
  TypeBuilder builder;
  if (!builder.Load(base)) return Internal("cannot read back the type ", base.name());
  bool extended = false;
  std::vector<pb::DescriptorProto*> message_of(keys.size());
  message_of[kRecordKey] = &builder.row();
  for (KeyId id = 1; id < keys.size(); ++id) {
    const Key& key = keys[id];
    pb::DescriptorProto* parent = message_of[key.parent];
    if (parent == nullptr || (key.parent == kRecordKey && key.name == id_key)) continue;
    const FieldProto* field = FindField(*parent, key.name);
    if (field == nullptr) {
      // A type never changes, so a key gets none until a value shows which it needs.
      if ((key.traits & ~trait::kList) == 0 && key.name != kInnerListField) continue;
      const Traits traits = key.traits | (HasUnclearMark(keys, id) ? trait::kText : 0);
      field = &builder.AddField(*parent, key.name, traits);
      extended = true;
    }
    message_of[id] = builder.MessageOf(*field);
  }
  if (!extended) return std::nullopt;
  return builder.Build();
}

}  // namespace rowloom::format
