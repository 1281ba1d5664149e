// A catalog file, read into the library's own options.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "rowloom/database.h"
#include "rowloom/index.h"
#include "rowloom/input.h"
#include "rowloom/view.h"

namespace rowloom::catalog {

// Each `place` is "file:line", for errors.

struct DeclaredView {
  std::string place;
  std::string name;
  ViewOptions options;
};

struct DeclaredIndex {
  std::string place;
  std::string name;  // Its folder, as the file spells it.
  Path folder;       // Canonical.
  std::string view;
  IndexOptions options;
};

struct DeclaredTable {
  std::string place;
  std::string name;
  std::optional<RecordType> type;
  TableOptions options;
  std::vector<std::string> column_places;  // For each of options.columns.
  std::string drop_place;
  std::vector<std::string> dropped_columns;
  std::vector<DeclaredView> views;
  std::vector<DeclaredIndex> indexes;
};

// Checks all that can be checked without a database. Paths are relative to `folder`.
absl::StatusOr<std::vector<DeclaredTable>> ReadCatalog(Input catalog, const Path& folder);

}  // namespace rowloom::catalog
