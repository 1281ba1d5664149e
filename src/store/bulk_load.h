#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "rowloom/database.h"
#include "rowloom/load.h"
#include "rowloom/record.h"

namespace rowloom::store {

// The part of a table's schema that a load works with.
struct LoadSchema {
  RecordType type;
  int id_field = 0;                // Its number, or 0 if the type has none.
  std::vector<int> column_fields;  // Numbers of the fields that the load's columns hold.
};

// Whether a load may add fields or columns.
enum class SchemaUse { kExtends, kKeeps };

// Writes many cells as sorted runs, all or nothing. The table, the column and new
// fields come into being in the same commit as the cells. Dropping an uncommitted load changes
// nothing. For one thread at a time.
class BulkLoad {
 public:
  // With no column, loads whole rows into an existing table's default columns, and adds no fields.
  //
  // Waits for any other load of this column, and if it extends the schema, for any other that does.
  // FailedPrecondition if this thread began that one. Writes that land from now on beat the load.
  static absl::StatusOr<BulkLoad> Begin(const Database& database, std::string_view table,
                                        std::string_view column, LoadOptions options,
                                        SchemaUse schema_use = SchemaUse::kExtends);

  BulkLoad(BulkLoad&&) noexcept;
  ~BulkLoad();

  // The schema as of Begin: nullopt for a new table, no column_fields for a new column.
  const std::optional<LoadSchema>& existing() const;

  // A folder on the database's disk for the caller's own spill files. It goes with the load.
  const Path& scratch_folder() const;

  // Adds a record. Ids may come in any order and exceed memory; of equal ids the last wins.
  //
  // `payload` is wire bytes as protobuf's deterministic serializer would write them: by ascending
  // field number, without the id field, and without default values of fields that lack presence.
  // `cleared` lists the numbers of fields that the record sets to null, to an empty list or to such
  // a default. Only kUpsert needs them.
  absl::Status Add(RowId id, std::string_view payload, std::span<const int> cleared = {});

  // `schema` is existing(), or extends it; the column keeps the fields that it had.
  absl::StatusOr<LoadReport> Commit(const LoadSchema& schema) &&;

 private:
  class Impl;
  explicit BulkLoad(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rowloom::store
