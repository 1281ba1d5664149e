#include "index/schema.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>

#include "base/status.h"
#include "record/wire.h"

namespace rowloom::index {
namespace {

const Field* FindByName(std::span<const Field* const> fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : *found;
}

bool IsFilterable(const Field& field) {
  const bool real = field.kind == FieldKind::kFloat || field.kind == FieldKind::kDouble;
  return field.kind != FieldKind::kMessage && !(real && field.repeated);
}

bool ReadsTheSame(const Field& pinned, const Field& later) {
  const google::protobuf::FieldDescriptor& before = *pinned.descriptor;
  const google::protobuf::FieldDescriptor& now = *later.descriptor;
  if (pinned.number != later.number || pinned.repeated != later.repeated ||
      before.type() != now.type() || before.has_presence() != now.has_presence()) {
    return false;
  }
  // Attributes hold the names of an enum's values.
  for (int i = 0; pinned.kind == FieldKind::kEnum && i < before.enum_type()->value_count(); ++i) {
    const auto& value = *before.enum_type()->value(i);
    const auto* const same = now.enum_type()->FindValueByName(value.name());
    if (same == nullptr || same->number() != value.number()) return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> NamesOf(std::span<const Field* const> fields) {
  std::vector<std::string> names;
  for (const Field* const field : fields) names.push_back(field->name);
  return names;
}

absl::StatusOr<Schema> Schema::Make(const RecordType& type, std::span<const Field* const> fields,
                                    std::span<const std::string> text, Analyzer analyzer) {
  Schema schema{.type = type, .fields = {fields.begin(), fields.end()}, .analyzer = analyzer};
  if (text.empty()) return InvalidArgument("an index needs at least one text field");
  for (const std::string& name : text) {
    const Field* const field = FindByName(fields, name);
    if (field == nullptr) {
      return InvalidArgument("the view has no field ", Quoted(name),
                             Suggest(name, NamesOf(fields)));
    }
    if (field->kind != FieldKind::kString) {
      return InvalidArgument("field ", Quoted(name), " cannot be searched as text, because it ",
                             "does not hold strings");
    }
    if (FindByName(schema.text, name) != nullptr) {
      return InvalidArgument("text field ", Quoted(name), " is named twice");
    }
    schema.text.push_back(field);
  }
  for (const Field* const field : fields) {
    if (IsFilterable(*field) && FindByName(schema.text, field->name) == nullptr) {
      schema.filterable.push_back(field);
    }
  }
  return schema;
}

absl::StatusOr<Schema> Schema::Rebind(const RecordType& later_type,
                                      std::span<const Field* const> later_fields) const {
  Fields rebound;
  for (const Field* const pinned : fields) {
    const Field* const later = FindByName(later_fields, pinned->name);
    if (later == nullptr || !ReadsTheSame(*pinned, *later)) {
      return FailedPrecondition("its field ", Quoted(pinned->name),
                                later == nullptr ? " is not in the view" : " has changed type");
    }
    rebound.push_back(later);
  }
  return Make(later_type, rebound, NamesOf(text), analyzer);
}

bool Schema::KeepPinned(std::string_view wire, std::string& out) const {
  out.clear();
  while (!wire.empty()) {
    const char* const start = wire.data();
    record::WireField field;
    if (!record::ConsumeField(wire, field)) return false;
    if (std::ranges::binary_search(fields, field.number, {}, &Field::number)) {
      out.append(start, wire.data() - start);
    }
  }
  return true;
}

}  // namespace rowloom::index
