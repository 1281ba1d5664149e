// A database: tables of cells, and the log of their changes.

#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/clock.h"
#include "rowloom/position.h"
#include "rowloom/record.h"
#include "rowloom/snapshot.h"
#include "rowloom/table.h"

namespace rowloom {

enum class Durability {
  // A write returns once it is on disk. Concurrent writes share one sync.
  kSynced,
  // A write survives a crash of the process, but the last ones may not survive that of the machine.
  kMayLoseWritesOnPowerLoss,
};

struct DatabaseOptions {
  bool create_if_missing = true;
  Durability durability = Durability::kSynced;
  // For the store's caches, write buffers and file indexes, and for one load at a time. Memory is
  // taken as it is needed.
  size_t memory_bytes = size_t{512} << 20;
  // Runs Maintain, of rowloom/maintenance.h, on a thread of the database's own.
  bool background_maintenance = true;
  // The system's clock if empty.
  Clock clock;
};

struct ColumnOptions {
  std::string name;
  std::vector<std::string> fields;
  // A cell is deleted once nothing has written it for this long; never, if it is infinite. If
  // empty, the column keeps the setting that it has, and a new one never expires.
  std::optional<absl::Duration> expire_after;
};

struct TableOptions {
  // If empty, a new table gets one column, "main", with every field, and the type's new fields
  // join it. Otherwise these columns and fields are added to those that the table has.
  std::vector<ColumnOptions> columns;
  // The int64 field that reads fill with the row's id. If empty, the field "id", where
  // the type has such a one.
  std::string id_field;
  // If empty, the table keeps the one that it has, and a new one gets the default.
  std::optional<Retention> retention;
};

// A cheap, thread-safe handle. The database stays open until its last handle, table, column, view,
// snapshot or follower is gone. One process at a time holds it.
class Database {
 public:
  // Opens or creates the database in a folder. Unavailable if it is already held.
  static absl::StatusOr<Database> Open(const std::filesystem::path& folder,
                                       const DatabaseOptions& options = {});
  // For unit tests. Its folder() is a temporary one.
  static absl::StatusOr<Database> InMemory(const DatabaseOptions& options = {});

  // Opens a table of the generated message type Row, creating or extending it as needed.
  // FailedPrecondition if Row would misread what the table holds.
  //
  // If an import inferred the table's type, Row adopts it: one commit rewrites the cells into Row's
  // fields of the same names, and into the given columns. Earlier handles and followers of the
  // table fail from then on, and must be opened again. A value that does not fit changes nothing.
  template <typename Row>
  absl::StatusOr<Table<Row>> OpenTable(std::string_view name,
                                       const TableOptions& options = {}) const {
    return Typed<Row>(Declare(name, RecordType::Of(*Row::descriptor()), options));
  }

  // The same, for a type that is known only at run time.
  absl::StatusOr<DynamicTable> OpenTable(std::string_view name, const RecordType& type,
                                         const TableOptions& options = {}) const {
    return Typed<Record>(Declare(name, type, options));
  }

  // Opens an existing table with the type that it stores. NotFound if there is none.
  absl::StatusOr<DynamicTable> OpenTable(std::string_view name) const;

  std::vector<std::string> TableNames() const;

  // The position of the last commit.
  Position position() const;
  Snapshot snapshot() const;

  // The position with this sequence number in the database's history, for a number that a person
  // typed. A program should keep the whole Position. OutOfRange if it is in the future.
  absl::StatusOr<Position> PositionAt(uint64_t sequence) const;

  // Followers keep their files in subfolders of it.
  const std::filesystem::path& folder() const;

 private:
  friend class store::Access;

  explicit Database(std::shared_ptr<store::Store> store) : store_(std::move(store)) {}

  absl::StatusOr<TableHandle> Declare(std::string_view name, const RecordType& type,
                                      const TableOptions& options) const;

  template <typename Row>
  static absl::StatusOr<Table<Row>> Typed(absl::StatusOr<TableHandle> table) {
    if (!table.ok()) return table.status();
    return Table<Row>(*std::move(table));
  }

  std::shared_ptr<store::Store> store_;
};

}  // namespace rowloom
