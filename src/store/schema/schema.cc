#include "store/schema/schema.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "rowloom/store.pb.h"

namespace rowloom::store {

absl::StatusOr<int> Schema::FindColumn(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &ColumnSchema::name);
  if (found != columns.end()) return found - columns.begin();
  std::vector<std::string> known(columns.size());
  std::ranges::transform(columns, known.begin(), &ColumnSchema::name);
  return NotFound("table ", Quoted(name), " has no column ", Quoted(column),
                  Suggest(column, known));
}

std::vector<int> Schema::DefaultColumns() const {
  std::vector<int> chosen;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const auto overlaps = [&](int j) { return SharedField(columns[i], columns[j]) != nullptr; };
    if (std::ranges::none_of(chosen, overlaps)) chosen.push_back(i);
  }
  return chosen;
}

const Field* Schema::SharedField(const ColumnSchema& a, const ColumnSchema& b) const {
  const auto shared = std::ranges::find_if(a.fields, [&](int field) { return b.Holds(field); });
  return shared == a.fields.end() ? nullptr : type.FieldByNumber(*shared);
}

std::string SerializeSchema(const Schema& schema) {
  StoredSchema stored;
  stored.set_name(schema.name);
  stored.set_number(schema.home->number);
  stored.set_identity(schema.home->identity);
  stored.set_descriptors(schema.type.DescriptorSet());
  stored.set_message(std::string(schema.type.name()));
  stored.set_id_field(schema.id_field);
  for (const ColumnSchema& column : schema.columns) {
    StoredSchema::Column& out = *stored.add_columns();
    out.set_name(column.name);
    out.mutable_fields()->Assign(column.fields.begin(), column.fields.end());
  }
  for (const auto& [name, view] : schema.views) {
    StoredSchema::View& out = *stored.add_views();
    out.set_name(name);
    out.mutable_columns()->Assign(view.columns.begin(), view.columns.end());
    out.set_filter(view.filter);
  }
  return stored.SerializeAsString();
}

absl::StatusOr<Schema> ParseSchema(std::string_view bytes) {
  StoredSchema stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return DataLoss("a table's schema is malformed");
  }
  ASSIGN_OR_RETURN(RecordType type,
                   RecordType::FromDescriptorSet(stored.descriptors(), stored.message()));
  Schema schema{.name = stored.name(),
                .type = std::move(type),
                .id_field = stored.id_field(),
                .home = std::make_shared<TableHome>()};
  schema.home->number = stored.number();
  schema.home->identity = stored.identity();
  for (const StoredSchema::Column& column : stored.columns()) {
    schema.columns.push_back({column.name(), {column.fields().begin(), column.fields().end()}});
  }
  for (const StoredSchema::View& view : stored.views()) {
    schema.views[view.name()] = {{view.columns().begin(), view.columns().end()}, view.filter()};
  }
  return schema;
}

absl::Status CheckName(std::string_view what, std::string_view name) {
  constexpr size_t kMaxNameSize = 128;
  const auto forbidden = [](char c) { return c == ',' || absl::ascii_iscntrl(c); };
  if (name.empty() || name.size() > kMaxNameSize || !IsValidUtf8(name) ||
      std::ranges::any_of(name, forbidden)) {
    return InvalidArgument(Quoted(name), " cannot name a ", what, "; use 1 to ", kMaxNameSize,
                           " bytes of UTF-8 without commas or control characters");
  }
  return absl::OkStatus();
}

}  // namespace rowloom::store
