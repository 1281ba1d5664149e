#include <google/protobuf/descriptor.h>
#include <google/protobuf/dynamic_message.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/status.h"
#include "record/proto_source.h"
#include "rowloom/record.h"

namespace rowloom {
namespace {

namespace pb = google::protobuf;

FieldKind KindOf(const pb::FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_BOOL: return FieldKind::kBool;
    case pb::FieldDescriptor::CPPTYPE_UINT64: return FieldKind::kUint;
    case pb::FieldDescriptor::CPPTYPE_FLOAT: return FieldKind::kFloat;
    case pb::FieldDescriptor::CPPTYPE_DOUBLE: return FieldKind::kDouble;
    case pb::FieldDescriptor::CPPTYPE_ENUM: return FieldKind::kEnum;
    case pb::FieldDescriptor::CPPTYPE_MESSAGE: return FieldKind::kMessage;
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return field.type() == pb::FieldDescriptor::TYPE_BYTES ? FieldKind::kBytes
                                                             : FieldKind::kString;
    default: return FieldKind::kInt;
  }
}

// By its full name, or by its name within the file's package.
absl::StatusOr<const pb::Descriptor*> FindMessage(const pb::FileDescriptor& file,
                                                  std::string_view name) {
  for (const std::string& full_name : {std::string(name), Concat(file.package(), ".", name)}) {
    if (const pb::Descriptor* found = file.pool()->FindMessageTypeByName(full_name)) return found;
  }
  std::vector<std::string> known(file.message_type_count());
  for (size_t i = 0; i < known.size(); ++i) known[i] = file.message_type(i)->name();
  return InvalidArgument("no message ", Quoted(name), Suggest(name, known));
}

}  // namespace

struct RecordType::Pool {
  Pool() { factory.SetDelegateToGeneratedFactory(true); }

  pb::DescriptorPool descriptors;  // Empty for a type whose descriptor belongs to the host.
  pb::DynamicMessageFactory factory;
};

struct RecordType::Data {
  std::shared_ptr<Pool> pool;
  const pb::Descriptor* descriptor = nullptr;
  std::vector<Field> fields;
  mutable std::once_flag prototype_made;
  mutable const pb::Message* prototype = nullptr;
};

RecordType::RecordType(std::shared_ptr<Pool> pool, const pb::Descriptor& descriptor) {
  auto data = std::make_shared<Data>();
  data_ = data;
  data->pool = std::move(pool);
  data->descriptor = &descriptor;
  for (int i = 0; i < descriptor.field_count(); ++i) {
    const pb::FieldDescriptor& field = *descriptor.field(i);
    data->fields.push_back({.name = std::string(inferred() ? field.json_name() : field.name()),
                            .number = field.number(),
                            .kind = KindOf(field),
                            .repeated = field.is_repeated(),
                            .descriptor = &field});
  }
  std::ranges::sort(data->fields, {}, &Field::number);
}

RecordType RecordType::Of(const pb::Descriptor& descriptor) {
  return {std::make_shared<Pool>(), descriptor};
}

absl::StatusOr<RecordType> RecordType::FromProto(std::string_view source,
                                                 std::string_view message) {
  auto pool = std::make_shared<Pool>();
  ASSIGN_OR_RETURN(const auto* file, record::BuildFromSource(source, pool->descriptors));
  ASSIGN_OR_RETURN(const auto* descriptor, FindMessage(*file, message));
  return RecordType(std::move(pool), *descriptor);
}

absl::StatusOr<RecordType> RecordType::FromDescriptorSet(std::string_view files,
                                                         std::string_view message) {
  auto pool = std::make_shared<Pool>();
  ASSIGN_OR_RETURN(const auto* file, record::BuildFromDescriptorSet(files, pool->descriptors));
  ASSIGN_OR_RETURN(const auto* descriptor, FindMessage(*file, message));
  return RecordType(std::move(pool), *descriptor);
}

std::string RecordType::DescriptorSet() const {
  return record::SerializeWithImports(*descriptor().file());
}

std::string_view RecordType::name() const {
  return {descriptor().full_name().data(), descriptor().full_name().size()};
}

const pb::Descriptor& RecordType::descriptor() const { return *data_->descriptor; }

bool RecordType::inferred() const {
  return descriptor().file()->package() == ToAbsl(kInferredPackage);
}

std::span<const Field> RecordType::fields() const { return data_->fields; }

absl::StatusOr<const Field*> RecordType::FindField(std::string_view name) const {
  if (const auto found = std::ranges::find(fields(), name, &Field::name); found != fields().end()) {
    return &*found;
  }
  std::vector<std::string> known;
  for (const Field& field : fields()) known.push_back(field.name);
  return InvalidArgument("no field ", Quoted(name), Suggest(name, known));
}

const Field* RecordType::FieldByNumber(int number) const {
  const auto found = std::ranges::lower_bound(fields(), number, {}, &Field::number);
  return found != fields().end() && found->number == number ? &*found : nullptr;
}

RecordType RecordType::NestedType(const Field& field) const {
  return {data_->pool, *field.descriptor->message_type()};
}

std::unique_ptr<pb::Message> RecordType::NewMessage() const {
  std::call_once(data_->prototype_made,
                 [&] { data_->prototype = data_->pool->factory.GetPrototype(&descriptor()); });
  return std::unique_ptr<pb::Message>(data_->prototype->New());
}

}  // namespace rowloom
