#include "store/access.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <algorithm>

#include "absl/container/fixed_array.h"
#include "base/status.h"
#include "store/cell/payload.h"
#include "store/cell/row_encoder.h"
#include "store/schema/type_diff.h"

namespace rowloom::store {
namespace {

// The numbers of the named fields.
absl::StatusOr<std::vector<int>> ResolveMask(const Schema& schema, std::span<const int> columns,
                                             const std::vector<std::string>& names) {
  if (names.empty()) return InvalidArgument("a patch must name at least one field");
  std::vector<int> numbers;
  for (const std::string& name : names) {
    const absl::StatusOr<const Field*> field = schema.type.FindField(name);
    if (!field.ok() && name.find('.') != std::string::npos) {
      return InvalidArgument("a patch takes top-level fields, not ", Quoted(name),
                             "; change a part of a nested message with Update");
    }
    RETURN_IF_ERROR(field.status());
    const absl::Status held = FindHolder(schema, columns, (*field)->number).status();
    if (!held.ok()) return Annotate(held, "field ", Quoted(name));
    numbers.push_back((*field)->number);
  }
  return numbers;
}

// Setting one member of a oneof clears the others.
std::vector<int> ClearedByPatch(const Schema& schema, std::vector<int> mask,
                                std::string_view payload) {
  for (PayloadFields set(payload); set.valid(); set.Next()) {
    const auto* oneof =
        schema.type.FieldByNumber(set.number())->descriptor->real_containing_oneof();
    for (int i = 0; oneof != nullptr && i < oneof->field_count(); ++i) {
      mask.push_back(oneof->field(i)->number());
    }
  }
  return mask;
}

// Those of a column's fields that a program's type has.
std::vector<int> KnownFields(const ColumnSchema& column, const google::protobuf::Descriptor& type) {
  std::vector<int> known = column.fields;
  std::erase_if(known, [&](int number) { return type.FindFieldByNumber(number) == nullptr; });
  return known;
}

absl::Status Encode(const Binding& binding, const Schema& schema, RowId id,
                    const google::protobuf::Message& row, const std::vector<int>* mask,
                    std::span<std::string> payloads) {
  // Only a Record can be of a type that was not checked when the table was opened.
  if (row.GetDescriptor() != &binding.type().descriptor()) {
    RETURN_IF_ERROR(Annotate(DiffTypes(schema.type, *row.GetDescriptor()).status(), "table ",
                             Quoted(schema.name)));
  }
  return EncodeRow(schema, binding.reader.columns(), id, row, mask, payloads);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Schema>> Binding::CurrentSchema() const {
  const std::shared_ptr<const State> state = store->state();
  RETURN_IF_ERROR(reader.schema().CheckUsable(state->tick));
  return state->FindTable(reader.schema().name);
}

absl::StatusOr<std::shared_ptr<const State>> Binding::StateOf(
    const std::optional<Snapshot>& snapshot) const {
  if (!snapshot.has_value()) return store->state();
  if (&Access::StoreOf(*snapshot) != store.get()) {
    return InvalidArgument("the snapshot is another database's");
  }
  return Access::StateOf(*snapshot);
}

absl::Status Binding::NoSuchRow(RowId id) const {
  const Schema& table = reader.schema();
  return NotFound("table ", Quoted(table.name), " has no row ", id, " in column ",
                  Quoted(table.columns[reader.columns()[0]].name),
                  reader.has_filter() ? " that matches the view's filter" : "");
}

absl::Status Binding::Prepare(RowId id, const google::protobuf::Message* row,
                              const std::vector<std::string>* mask, const WriteOptions& options,
                              CellWrites& writes) const {
  if (whole_rows && (options.if_version.has_value() || options.if_equal != nullptr)) {
    return InvalidArgument("IfVersion and IfEqual are conditions on one cell; write to its column");
  }
  // A cell that was read a moment ago may hold fields that are newer than this handle.
  ASSIGN_OR_RETURN(const std::shared_ptr<const Schema> schema, CurrentSchema());
  const std::span<const int> columns = reader.columns();
  if (const ColumnSchema& first = schema->columns[columns[0]]; !first.live()) {
    return schema->FindColumn(first.name).status();
  }

  const auto add = [&](int column, Mutation::Kind kind) -> CellWrite& {
    return writes.emplace_back(CellWrite{
        .table = &reader.schema(),
        .id = id,
        .column = column,
        .kind = kind,
        .guard = {.version = options.if_version, .source_version = options.source_version},
        .silent = options.silent});
  };
  const size_t first_write = writes.size();
  if (row == nullptr) {
    if (whole_rows && options.if_absent) return InvalidArgument("IfAbsent cannot delete a row");
    add(whole_rows ? CellWrite::kAllColumns : columns[0], Mutation::Kind::kDelete);
  } else {
    std::vector<int> numbers;
    if (mask != nullptr) {
      ASSIGN_OR_RETURN(numbers, ResolveMask(*schema, columns, *mask));
    }
    absl::FixedArray<std::string, 4> payloads(columns.size());
    RETURN_IF_ERROR(Encode(*this, *schema, id, *row, mask ? &numbers : nullptr, payloads));
    // A put by a program that is older than the schema replaces only the fields that it knows.
    const google::protobuf::Descriptor& type = *row->GetDescriptor();
    const bool is_patch = mask != nullptr || type.field_count() < std::ssize(schema->type.fields());
    for (size_t i = 0; i < columns.size(); ++i) {
      const ColumnSchema& column = schema->columns[columns[i]];
      if (is_patch && mask == nullptr) numbers = KnownFields(column, type);
      const auto holds = [&](int number) { return column.Holds(number); };
      // The first cell makes the row exist, and is the one that IfAbsent is about.
      const bool wanted = !is_patch || !payloads[i].empty() ||
                          std::ranges::any_of(numbers, holds) ||
                          (i == 0 && (mask == nullptr || options.if_absent));
      if (!wanted || !column.live()) continue;
      CellWrite& write = add(columns[i], is_patch ? Mutation::Kind::kPatch : Mutation::Kind::kPut);
      write.payload = std::move(payloads[i]);
      if (is_patch) write.cleared = ClearedByPatch(*schema, numbers, write.payload);
    }
  }

  Guard& guard = writes[first_write].guard;
  guard.absent = options.if_absent;
  if (options.if_equal == nullptr) return absl::OkStatus();
  return Encode(*this, *schema, id, *options.if_equal, nullptr, {&guard.payload.emplace(), 1});
}

TableHandle Access::MakeTable(std::shared_ptr<Store> store,
                              const std::shared_ptr<const Schema>& schema,
                              std::optional<RecordType> declared_type) {
  RowReader reader(schema, schema->DefaultColumns(), RowReader::Defaults::kImplied);
  return TableHandle(std::make_shared<Binding>(
      Binding{std::move(store), std::move(reader), std::move(declared_type), /*whole_rows=*/true}));
}

}  // namespace rowloom::store
