// Imports text and exports it again.

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ingest/importer.h"
#include "rowloom/import.h"
#include "rowloom/view.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom::test {

// Names and contents.
using Files = std::vector<std::pair<std::string, std::string>>;

// The table "t" of a database in memory.
class Site {
 public:
  absl::StatusOr<ImportReport> Import(const Files& files, const ImportOptions& options = {},
                                      const ingest::Budget& budget = {}) const;
  std::string Export(const ViewOptions& options = {}) const;

  Database database = Must(Database::InMemory());
};

// What a new table exports after the import, or the import's message if it is refused.
std::string Loaded(const Files& files, const ImportOptions& options = {});

std::string Gzip(std::string text);

}  // namespace rowloom::test
