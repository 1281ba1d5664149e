// Creating and extending schemas. A schema only grows, so no change rewrites or misreads a cell.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/database.h"
#include "rowloom/record.h"
#include "store/schema/schema.h"

namespace rowloom::store {

// The one column of a table that declares none.
inline constexpr std::string_view kDefaultColumn = "main";

struct ColumnRequest {
  std::string name;
  std::vector<int> fields;
  std::optional<int64_t> expire_after;
};

// What a program or a load needs a table to have.
struct SchemaRequest {
  std::string_view table;
  RecordType type;
  int id_field = 0;
  std::vector<ColumnRequest> columns;
  std::optional<Retention> retention;
};

// Turns the names in `options` into numbers, and fills in their defaults. `current` is null for a
// new table.
absl::StatusOr<SchemaRequest> ResolveOptions(const Schema* current, std::string_view table,
                                             const RecordType& type, const TableOptions& options);

// The schema that has all of `current` and all of `request`, or nullopt if `current` already does.
absl::StatusOr<std::optional<Schema>> Evolve(const Schema* current, const SchemaRequest& request);

}  // namespace rowloom::store
