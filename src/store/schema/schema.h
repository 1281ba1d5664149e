// What a table is made of.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kv/engine.h"
#include "rowloom/record.h"

namespace rowloom::store {

struct ColumnSchema {
  bool Holds(int field) const { return std::ranges::binary_search(fields, field); }

  std::string name;
  std::vector<int> fields;  // Numbers, ascending.

  friend bool operator==(const ColumnSchema&, const ColumnSchema&) = default;
};

struct ViewSchema {
  std::vector<std::string> columns;
  std::string filter;
};

// Where a table lives. Shared by all the versions of its schema.
struct TableHome {
  uint32_t number = 0;
  uint64_t identity = 0;
  const kv::Space* space = nullptr;
  std::atomic<uint64_t> last_change = 0;  // The sequence of its latest published event.
};

// Immutable once it is published. A change makes a new one.
struct Schema {
  // Columns are named by their index in `columns`, which never changes.
  absl::StatusOr<int> FindColumn(std::string_view column) const;
  // All columns, less any that repeats a field of an earlier one.
  std::vector<int> DefaultColumns() const;
  // A field that both columns hold, or null.
  const Field* SharedField(const ColumnSchema& a, const ColumnSchema& b) const;

  std::string name;
  RecordType type;  // Owns its descriptors, and has every field that was ever declared.
  int id_field = 0;
  std::vector<ColumnSchema> columns;
  std::map<std::string, ViewSchema> views;
  std::shared_ptr<TableHome> home;  // Null until the table is first published.
};

using Catalog = std::map<std::string, std::shared_ptr<const Schema>, std::less<>>;

// As a StoredSchema. The parsed schema's home has no space yet.
std::string SerializeSchema(const Schema& schema);
absl::StatusOr<Schema> ParseSchema(std::string_view bytes);

// InvalidArgument unless `name` can name a table, column or view; `what` says which.
absl::Status CheckName(std::string_view what, std::string_view name);

}  // namespace rowloom::store
