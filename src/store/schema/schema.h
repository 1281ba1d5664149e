// What a table is made of.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kv/engine.h"
#include "rowloom/changes.h"
#include "rowloom/record.h"

namespace rowloom::store {

struct ColumnSchema {
  // A dropped column keeps its index and its name, and holds no fields.
  enum class Life { kLive, kDropping, kDropped };

  bool live() const { return life == Life::kLive; }
  bool Holds(int field) const { return std::ranges::binary_search(fields, field); }

  std::string name;
  std::vector<int> fields;   // Numbers, ascending.
  int64_t expire_after = 0;  // Microseconds; 0 for never.
  Life life = Life::kLive;

  friend bool operator==(const ColumnSchema&, const ColumnSchema&) = default;
};

struct ViewSchema {
  std::vector<std::string> columns;
  std::string filter;
  std::vector<std::string> filter_fields;
};

// Where a table lives. Shared by the versions of its schema, up to an adoption.
struct TableHome {
  // Call before publishing a state in which cells have changed past the row cache, and in which the
  // table lives in `successor`: this home, or another after an adoption.
  void NoteRuns(TableHome& successor, uint64_t tick) {
    loaded_at = successor.loaded_at = tick;
    if (&successor != this) replaced_at = successor.adopted_at = tick;
  }

  uint32_t number = 0;
  uint64_t identity = 0;
  const kv::Space* space = nullptr;
  std::atomic<uint64_t> last_change = 0;  // The sequence of its latest published event.

  // Ticks of states.
  std::atomic<uint64_t> loaded_at = 0;  // The last whose cells came in runs, past the row cache.
  uint64_t adopted_at = 0;              // The first that has cells of this home's type.
  std::atomic<uint64_t> replaced_at = UINT64_MAX;  // The first that has another's.
};

// Immutable once it is published. A change makes a new one.
struct Schema {
  // Columns are named by their index in `columns`, which only an adoption changes.
  absl::StatusOr<int> FindColumn(std::string_view column) const;
  // All live columns, less any that repeats a field of an earlier one.
  std::vector<int> DefaultColumns() const;
  // A field that both columns hold, or null.
  const Field* SharedField(const ColumnSchema& a, const ColumnSchema& b) const;
  bool IsErased(RowId id) const { return std::ranges::binary_search(*erased, id); }
  // FailedPrecondition if an adoption lies between this schema and the state of that tick.
  absl::Status CheckUsable(uint64_t tick) const;

  std::string name;
  RecordType type;  // Owns its descriptors, and has every field that was ever declared.
  int id_field = 0;
  std::vector<ColumnSchema> columns;
  std::map<std::string, ViewSchema> views;
  // Columns that an adoption replaced, each with those that its fields went to.
  std::map<std::string, std::vector<std::string>> former_columns;
  Retention retention;
  uint64_t log_floor = 0;
  std::optional<int64_t> purged_before;
  // Ascending. Stored apart, a key each.
  std::shared_ptr<const std::vector<RowId>> erased = std::make_shared<std::vector<RowId>>();
  std::shared_ptr<TableHome> home;  // Null until the table is first published.
};

using Catalog = std::map<std::string, std::shared_ptr<const Schema>, std::less<>>;

// As a StoredSchema. The parsed schema's home has no space yet.
std::string SerializeSchema(const Schema& schema);
absl::StatusOr<Schema> ParseSchema(std::string_view bytes);

// InvalidArgument unless `name` can name a table, column, view or consumer; `what` says which.
absl::Status CheckName(std::string_view what, std::string_view name);

}  // namespace rowloom::store
