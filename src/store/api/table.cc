#include "rowloom/table.h"

#include "base/status.h"
#include "store/access.h"

namespace rowloom {

using store::RowReader;

const std::string& ColumnHandle::name() const {
  const RowReader& reader = binding()->reader;
  return reader.schema().columns[reader.columns()[0]].name;
}

const std::string& TableHandle::name() const { return binding()->reader.schema().name; }

std::vector<std::string> TableHandle::ColumnNames() const {
  const auto schema = binding()->store->state()->FindTable(name());
  std::vector<std::string> names;
  for (const store::ColumnSchema& column : schema->columns) {
    if (column.live()) names.push_back(column.name);
  }
  return names;
}

Database TableHandle::database() const { return store::Access::MakeDatabase(binding()->store); }

absl::StatusOr<ColumnHandle> TableHandle::FindColumn(std::string_view name) const {
  ASSIGN_OR_RETURN(const auto schema, binding()->CurrentSchema());
  ASSIGN_OR_RETURN(const int column, schema->FindColumn(name));
  return ColumnHandle(std::make_shared<store::Binding>(
      store::Binding{binding()->store, RowReader(schema, {column}, RowReader::Defaults::kImplied),
                     binding()->declared_type}));
}

}  // namespace rowloom
