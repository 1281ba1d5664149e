#include "rowloom/table.h"

#include <algorithm>

#include "base/status.h"
#include "store/access.h"
#include "store/write/writer.h"

namespace rowloom {

using store::CellWrite;
using store::RowReader;

const std::string& TableHandle::name() const { return binding_->reader.schema().name; }

const RecordType& TableHandle::type() const { return binding_->type(); }

std::vector<std::string> TableHandle::ColumnNames() const {
  const auto schema = binding_->CurrentSchema();
  std::vector<std::string> names(schema->columns.size());
  std::ranges::transform(schema->columns, names.begin(), &store::ColumnSchema::name);
  return names;
}

Database TableHandle::database() const { return store::Access::MakeDatabase(binding_->store); }

absl::StatusOr<ColumnHandle> TableHandle::FindColumn(std::string_view name) const {
  const auto schema = binding_->CurrentSchema();
  ASSIGN_OR_RETURN(const int column, schema->FindColumn(name));
  return ColumnHandle(std::make_shared<store::Binding>(
      store::Binding{binding_->store, RowReader(schema, {column}, RowReader::Defaults::kImplied),
                     binding_->declared_type}));
}

absl::StatusOr<Position> TableHandle::Delete(std::span<const RowId> ids) const {
  store::IdCollector distinct;
  for (const RowId id : ids) distinct.Add(id);
  std::vector<CellWrite> writes;
  writes.reserve(ids.size());
  for (const RowId id : std::move(distinct).Take()) {
    writes.push_back({id, CellWrite::kAllColumns, {.kind = store::Mutation::Kind::kDelete}});
  }
  return binding_->store->writer().Write(binding_->reader.schema(), writes);
}

absl::StatusOr<Position> TableHandle::Write(RowId id, const google::protobuf::Message& row) const {
  const std::span<const int> columns = binding_->reader.columns();
  std::vector<std::string> payloads(columns.size());
  RETURN_IF_ERROR(binding_->Encode(id, row, payloads));
  std::vector<CellWrite> writes(columns.size());
  for (size_t i = 0; i < columns.size(); ++i)
    writes[i] = {id, columns[i], {.payload = payloads[i]}};
  return binding_->store->writer().Write(binding_->reader.schema(), writes);
}

absl::Status TableHandle::Read(RowId id, const ReadOptions& options,
                               google::protobuf::Message& row) const {
  return binding_->Read(id, options, row).status();
}

absl::Status TableHandle::ReadEach(const ScanOptions& options, google::protobuf::Message& row,
                                   absl::FunctionRef<bool(RowId)> visit) const {
  ASSIGN_OR_RETURN(const auto state, store::Access::StateOf(*binding_->store, options.snapshot));
  RowReader::Scanner rows(binding_->reader, *state->snapshot, options.first, options.last);
  while (true) {
    ASSIGN_OR_RETURN(const bool found, rows.Next());
    if (!found) return absl::OkStatus();
    RETURN_IF_ERROR(store::ParseRow(rows.id(), rows.wire(), row));
    if (!visit(rows.id())) return absl::OkStatus();
  }
}

}  // namespace rowloom
