#include "store/schema/translate.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "base/status.h"
#include "store/cell/payload.h"

namespace rowloom::store {
namespace {

// Calls `visit(field, values)` once for each field that the bytes have.
absl::Status ForEachField(
    const RecordType& type, std::string_view wire,
    absl::FunctionRef<absl::Status(const Field&, std::vector<Value>&)> visit) {
  std::vector<Value> values;
  PayloadFields next(wire);
  while (next.valid()) {
    const Field* field = type.FieldByNumber(next.number());
    if (field == nullptr) break;
    values.clear();
    for (; next.valid() && next.number() == field->number; next.Next()) {
      if (!record::FieldCodec(*field).Decode(next.field(), values)) break;
    }
    if (next.valid() && next.number() == field->number) break;
    RETURN_IF_ERROR(Annotate(visit(*field, values), "field ", Quoted(field->name)));
  }
  return next.valid() || next.malformed() ? DataLoss("it is malformed") : absl::OkStatus();
}

}  // namespace

Translator::Translator(RecordType from, RecordType to)
    : from_(std::move(from)), to_(std::move(to)) {}

const Field* Translator::Counterpart(const Field& field) const {
  const std::span<const Field> fields = to_.fields();
  auto found = std::ranges::find(fields, field.name, &Field::name);
  if (found == fields.end()) {
    found = std::ranges::find(fields, field.name,
                              [](const Field& other) { return other.descriptor->json_name(); });
  }
  return found == fields.end() ? nullptr : &*found;
}

absl::Status Translator::Translate(std::string_view wire, absl::FunctionRef<bool(int)> wanted,
                                   std::string& out) {
  std::set<const google::protobuf::OneofDescriptor*> oneofs;
  return ForEachField(from_, wire, [&](const Field& field, std::vector<Value>& values) {
    if (!wanted(field.number)) return absl::OkStatus();
    const Field* target = Counterpart(field);
    if (target == nullptr) {
      return InvalidArgument("message ", to_.name(), " has no field of that name for its values");
    }
    const auto* oneof = target->descriptor->real_containing_oneof();
    if (oneof != nullptr && !oneofs.insert(oneof).second) {
      return InvalidArgument("another member of the oneof '", oneof->name(), "' has a value too");
    }
    return AppendValues(from_, field, values, to_, *target, out);
  });
}

absl::Status Translator::AppendValues(const RecordType& owner, const Field& field,
                                      std::vector<Value>& values, const RecordType& target_owner,
                                      const Field& target, std::string& out) {
  if ((field.kind == FieldKind::kMessage) != (target.kind == FieldKind::kMessage)) {
    return InvalidArgument("its values do not fit the type ", target.descriptor->type_name());
  }
  if (values.size() > 1 && !target.repeated) {
    return InvalidArgument("it has ", values.size(), " values, and is not declared as repeated");
  }
  if (target.descriptor->is_map() && !field.repeated) {
    // Inference reads a JSON object as a message, whose field names are the map's keys.
    const RecordType object = owner.NestedType(field);
    const RecordType entry = target_owner.NestedType(target);
    const auto add_entry = [&](const Field& key, std::vector<Value>& key_values) {
      std::string bytes;
      RETURN_IF_ERROR(
          record::FieldCodec(entry.fields()[0]).Append(std::string_view(key.name), bytes));
      RETURN_IF_ERROR(AppendValues(object, key, key_values, entry, entry.fields()[1], bytes));
      return record::FieldCodec(target).Append(std::string_view(bytes), out);
    };
    return ForEachField(object, std::get<std::string_view>(values[0]), add_entry);
  }

  std::deque<std::string> texts;
  for (Value& value : values) {
    if (field.kind == FieldKind::kMessage) {
      std::unique_ptr<Translator>& nested = nested_[field.descriptor];
      if (nested == nullptr) {
        nested =
            std::make_unique<Translator>(owner.NestedType(field), target_owner.NestedType(target));
      }
      RETURN_IF_ERROR(nested->Translate(
          std::get<std::string_view>(value), [](int /*number*/) { return true; },
          texts.emplace_back()));
      value = std::string_view(texts.back());
    } else if (field.kind == FieldKind::kInt && target.kind == FieldKind::kString) {
      // Inference takes digits for a number only where they read back the same.
      value = std::string_view(texts.emplace_back(Concat(std::get<int64_t>(value))));
    }
  }
  return record::FieldCodec(target).Append(values, out);
}

}  // namespace rowloom::store
