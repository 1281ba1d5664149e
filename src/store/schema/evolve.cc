#include "store/schema/evolve.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "store/schema/type_diff.h"
#include "store/schema/type_union.h"

namespace rowloom::store {
namespace {

constexpr std::string_view kDefaultIdField = "id";

bool CanHoldIds(const Field& field) {
  return !field.repeated && field.descriptor->real_containing_oneof() == nullptr &&
         field.descriptor->cpp_type() == google::protobuf::FieldDescriptor::CPPTYPE_INT64;
}

absl::StatusOr<int> ResolveIdField(const Schema* current, const RecordType& type,
                                   std::string_view name) {
  if (!name.empty()) {
    ASSIGN_OR_RETURN(const Field* field, type.FindField(name));
    return field->number;
  }
  if (current != nullptr) return current->id_field;
  const absl::StatusOr<const Field*> field = type.FindField(kDefaultIdField);
  return field.ok() && CanHoldIds(**field) ? (*field)->number : 0;
}

absl::Status CheckIdField(const Schema& schema, int wanted) {
  const auto describe = [&](int number) {
    const Field* field = schema.type.FieldByNumber(number);
    return field == nullptr ? "none" : Quoted(field->name);
  };
  if (wanted != schema.id_field) {
    return FailedPrecondition("its id field is ", describe(schema.id_field), ", not ",
                              describe(wanted));
  }
  const Field* field = schema.type.FieldByNumber(wanted);
  if (wanted != 0 && (field == nullptr || !CanHoldIds(*field))) {
    return InvalidArgument("the id field ", describe(wanted), " must be a single int64");
  }
  return absl::OkStatus();
}

// A view may join two columns that share no field, and must be able to for ever.
absl::Status CheckStaysApart(const Schema& schema, const ColumnSchema& column, const Field& field) {
  for (const ColumnSchema& other : schema.columns) {
    if (other.Holds(field.number) && schema.SharedField(column, other) == nullptr) {
      return FailedPrecondition("field ", Quoted(field.name), " belongs to column ",
                                Quoted(other.name), " and cannot join column ", Quoted(column.name),
                                " as well; write it there, or to a new column");
    }
  }
  return absl::OkStatus();
}

absl::Status ExtendColumn(const ColumnRequest& wanted, Schema& schema) {
  RETURN_IF_ERROR(CheckName("column", wanted.name));
  auto column = std::ranges::find(schema.columns, wanted.name, &ColumnSchema::name);
  const bool is_new = column == schema.columns.end();
  if (is_new) column = schema.columns.insert(column, {.name = wanted.name});
  if (!column->live()) return absl::OkStatus();  // A program from before the drop must still start.
  column->expire_after = wanted.expire_after.value_or(column->expire_after);

  for (const int number : wanted.fields) {
    const Field* field = schema.type.FieldByNumber(number);
    if (field == nullptr) return InvalidArgument("no field has the number ", number);
    if (number == schema.id_field) {
      return InvalidArgument("the id field ", Quoted(field->name), " belongs to no column");
    }
    if (column->Holds(number)) continue;
    if (!is_new) RETURN_IF_ERROR(CheckStaysApart(schema, *column, *field));
    column->fields.insert(std::ranges::upper_bound(column->fields, number), number);
  }
  return absl::OkStatus();
}

// Concatenating two members of a oneof would drop one of them.
absl::Status CheckOneofsAreWhole(const Schema& schema) {
  const google::protobuf::Descriptor& message = schema.type.descriptor();
  for (int i = 0; i < message.real_oneof_decl_count(); ++i) {
    const google::protobuf::OneofDescriptor& oneof = *message.oneof_decl(i);
    std::vector<int> first;
    for (const ColumnSchema& column : schema.columns) {
      std::vector<int> held;
      for (int j = 0; j < oneof.field_count(); ++j) {
        if (column.Holds(oneof.field(j)->number())) held.push_back(j);
      }
      if (first.empty()) first = held;
      if (!held.empty() && held != first) {
        return InvalidArgument("the oneof '", oneof.name(), "' is split between columns");
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Schema>> Extend(const Schema* current, const SchemaRequest& request) {
  Schema schema = current != nullptr ? *current
                                     : Schema{.name = std::string(request.table),
                                              .type = request.type,
                                              .id_field = request.id_field};
  ASSIGN_OR_RETURN(const TypeDiff diff, DiffTypes(schema.type, request.type.descriptor()));
  const bool new_type = current == nullptr || !diff.added.empty();
  if (new_type) {
    ASSIGN_OR_RETURN(schema.type, UniteTypes(schema.type, request.type, diff));
  }
  schema.retention = request.retention.value_or(schema.retention);
  RETURN_IF_ERROR(CheckIdField(schema, request.id_field));
  for (const ColumnRequest& column : request.columns) RETURN_IF_ERROR(ExtendColumn(column, schema));
  RETURN_IF_ERROR(CheckOneofsAreWhole(schema));
  if (!new_type && schema.columns == current->columns && schema.retention == current->retention) {
    return std::nullopt;
  }
  return schema;
}

}  // namespace

absl::StatusOr<SchemaRequest> ResolveOptions(const Schema* current, std::string_view table,
                                             const RecordType& type, const TableOptions& options) {
  SchemaRequest request{.table = table, .type = type, .retention = options.retention};
  if (options.retention.has_value() && (options.retention->age < absl::ZeroDuration() ||
                                        options.retention->held_age < absl::ZeroDuration())) {
    return InvalidArgument("the retention's ages must not be negative");
  }
  ASSIGN_OR_RETURN(request.id_field, ResolveIdField(current, type, options.id_field));
  for (const ColumnOptions& wanted : options.columns) {
    if (std::ranges::count(request.columns, wanted.name, &ColumnRequest::name) > 0) {
      return InvalidArgument("column ", Quoted(wanted.name), " is listed twice");
    }
    ColumnRequest& column = request.columns.emplace_back(ColumnRequest{.name = wanted.name});
    if (wanted.expire_after == absl::InfiniteDuration()) {
      column.expire_after = 0;
    } else if (wanted.expire_after.has_value()) {
      column.expire_after = absl::ToInt64Microseconds(*wanted.expire_after);
      if (column.expire_after <= 0) {
        return InvalidArgument("column ", Quoted(wanted.name),
                               " must expire after a positive time");
      }
    }
    for (const std::string& name : wanted.fields) {
      const absl::StatusOr<const Field*> field = type.FindField(name);
      RETURN_IF_ERROR(Annotate(field.status(), "column ", Quoted(wanted.name)));
      column.fields.push_back((*field)->number);
    }
  }

  const bool one_default_column =
      current == nullptr || (std::ranges::count_if(current->columns, &ColumnSchema::live) == 1 &&
                             current->columns[0].name == kDefaultColumn);
  if (options.columns.empty() && one_default_column) {
    request.columns = {{.name = std::string(kDefaultColumn)}};
    for (const Field& field : type.fields()) {
      const bool is_new =
          current == nullptr || current->type.FieldByNumber(field.number) == nullptr;
      if (is_new && field.number != request.id_field) {
        request.columns[0].fields.push_back(field.number);
      }
    }
  }
  return request;
}

absl::StatusOr<std::optional<Schema>> Evolve(const Schema* current, const SchemaRequest& request) {
  RETURN_IF_ERROR(CheckName("table", request.table));
  absl::StatusOr<std::optional<Schema>> schema = Extend(current, request);
  RETURN_IF_ERROR(Annotate(schema.status(), "table ", Quoted(request.table)));
  return schema;
}

}  // namespace rowloom::store
