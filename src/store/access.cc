#include "store/access.h"

#include <google/protobuf/message.h>

#include "base/status.h"
#include "store/cell/row_encoder.h"
#include "store/schema/type_diff.h"

namespace rowloom::store {

std::shared_ptr<const Schema> Binding::CurrentSchema() const {
  return store->state()->FindTable(reader.schema().name);
}

absl::Status Binding::Encode(RowId id, const google::protobuf::Message& row,
                             std::span<std::string> payloads) const {
  // A cell that was read a moment ago may hold fields that are newer than this handle.
  const std::shared_ptr<const Schema> schema = CurrentSchema();
  // Only a Record can be of a type that was not checked when the table was opened.
  if (row.GetDescriptor() != &type().descriptor()) {
    RETURN_IF_ERROR(Annotate(DiffTypes(schema->type, *row.GetDescriptor()).status(), "table ",
                             Quoted(schema->name)));
  }
  return EncodeRow(*schema, reader.columns(), id, row, payloads);
}

absl::StatusOr<uint64_t> Binding::Read(RowId id, const ReadOptions& options,
                                       google::protobuf::Message& row) const {
  ASSIGN_OR_RETURN(const auto state, Access::StateOf(*store, options.snapshot));
  std::string wire;
  ASSIGN_OR_RETURN(const std::optional<uint64_t> version, reader.Read(*state->snapshot, id, wire));
  if (!version.has_value()) return NoSuchRow(reader, id);
  RETURN_IF_ERROR(ParseRow(id, wire, row));
  return *version;
}

TableHandle Access::MakeTable(std::shared_ptr<Store> store,
                              const std::shared_ptr<const Schema>& schema,
                              std::optional<RecordType> declared_type) {
  RowReader reader(schema, schema->DefaultColumns(), RowReader::Defaults::kImplied);
  return TableHandle(std::make_shared<Binding>(
      Binding{std::move(store), std::move(reader), std::move(declared_type)}));
}

absl::StatusOr<std::shared_ptr<const State>> Access::StateOf(
    const Store& store, const std::optional<Snapshot>& snapshot) {
  if (!snapshot.has_value()) return store.state();
  if (snapshot->store_.get() != &store)
    return InvalidArgument("the snapshot is another database's");
  return snapshot->state_;
}

absl::Status NoSuchRow(const RowReader& reader, RowId id) {
  const Schema& table = reader.schema();
  return NotFound("table ", Quoted(table.name), " has no row ", id, " in column ",
                  Quoted(table.columns[reader.columns()[0]].name));
}

}  // namespace rowloom::store
