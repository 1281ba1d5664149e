#include "store/schema/schema.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "rowloom/store.pb.h"

namespace rowloom::store {
namespace {

absl::Duration StoredAge(int64_t microseconds) {
  return microseconds == INT64_MAX ? absl::InfiniteDuration() : absl::Microseconds(microseconds);
}

}  // namespace

absl::StatusOr<int> Schema::FindColumn(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &ColumnSchema::name);
  if (found != columns.end()) {
    if (found->live()) return found - columns.begin();
    return FailedPrecondition("column ", Quoted(column), " of table ", Quoted(name),
                              " was dropped, and its name cannot be used again");
  }
  std::vector<std::string> known;
  for (const ColumnSchema& other : columns) {
    if (other.live()) known.push_back(other.name);
  }
  return NotFound("table ", Quoted(name), " has no column ", Quoted(column),
                  Suggest(column, known));
}

std::vector<int> Schema::DefaultColumns() const {
  std::vector<int> chosen;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const auto overlaps = [&](int j) { return SharedField(columns[i], columns[j]) != nullptr; };
    if (columns[i].live() && std::ranges::none_of(chosen, overlaps)) chosen.push_back(i);
  }
  return chosen;
}

const Field* Schema::SharedField(const ColumnSchema& a, const ColumnSchema& b) const {
  const auto shared = std::ranges::find_if(a.fields, [&](int field) { return b.Holds(field); });
  return shared == a.fields.end() ? nullptr : type.FieldByNumber(*shared);
}

absl::Status Schema::CheckUsable(uint64_t tick) const {
  if (home->adopted_at <= tick && tick < home->replaced_at.load()) return absl::OkStatus();
  return FailedPrecondition("table ", Quoted(name),
                            " took a declared type, so its earlier handles "
                            "and snapshots no longer fit it; open it again");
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
    out.set_expire_after(column.expire_after);
    out.set_life(static_cast<StoredSchema::Column::Life>(column.life));
  }
  for (const auto& [name, view] : schema.views) {
    StoredSchema::View& out = *stored.add_views();
    out.set_name(name);
    out.mutable_columns()->Assign(view.columns.begin(), view.columns.end());
    out.set_filter(view.filter);
    out.mutable_filter_fields()->Assign(view.filter_fields.begin(), view.filter_fields.end());
  }
  for (const auto& [name, successors] : schema.former_columns) {
    StoredSchema::FormerColumn& out = *stored.add_former_columns();
    out.set_name(name);
    out.mutable_successors()->Assign(successors.begin(), successors.end());
  }
  StoredSchema::Retention& retention = *stored.mutable_retention();
  retention.set_age(absl::ToInt64Microseconds(schema.retention.age));
  retention.set_bytes(schema.retention.bytes);
  retention.set_held_age(absl::ToInt64Microseconds(schema.retention.held_age));
  retention.set_held_bytes(schema.retention.held_bytes);
  stored.set_log_floor(schema.log_floor);
  if (schema.purged_before.has_value()) stored.set_purged_before(*schema.purged_before);
  return stored.SerializeAsString();
}

absl::StatusOr<Schema> ParseSchema(std::string_view bytes) {
  StoredSchema stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return DataLoss("a table's schema is malformed");
  }
  ASSIGN_OR_RETURN(RecordType type,
                   RecordType::FromDescriptorSet(stored.descriptors(), stored.message()));
  Schema schema{
      .name = stored.name(),
      .type = std::move(type),
      .id_field = stored.id_field(),
      .retention = {StoredAge(stored.retention().age()), stored.retention().bytes(),
                    StoredAge(stored.retention().held_age()), stored.retention().held_bytes()},
      .log_floor = stored.log_floor(),
      .home = std::make_shared<TableHome>()};
  if (stored.has_purged_before()) schema.purged_before = stored.purged_before();
  schema.home->number = stored.number();
  schema.home->identity = stored.identity();
  for (const StoredSchema::Column& column : stored.columns()) {
    schema.columns.push_back({column.name(),
                              {column.fields().begin(), column.fields().end()},
                              column.expire_after(),
                              static_cast<ColumnSchema::Life>(column.life())});
  }
  for (const StoredSchema::View& view : stored.views()) {
    schema.views[view.name()] = {{view.columns().begin(), view.columns().end()},
                                 view.filter(),
                                 {view.filter_fields().begin(), view.filter_fields().end()}};
  }
  for (const StoredSchema::FormerColumn& column : stored.former_columns()) {
    schema.former_columns[column.name()] = {column.successors().begin(), column.successors().end()};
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
