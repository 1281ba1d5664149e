#include "rowloom/import.h"

#include <unistd.h>

#include "base/status.h"
#include "format/source.h"
#include "ingest/importer.h"

namespace rowloom {

absl::StatusOr<ImportReport> ImportFiles(const Database& database, std::string_view table,
                                         const std::vector<std::filesystem::path>& files,
                                         const ImportOptions& options) {
  // A mistyped last name should not cost the time that the other files take.
  for (const Path& file : files) {
    if (file != "-" && access(file.c_str(), R_OK) != 0) return ErrnoError("read", file);
  }
  ASSIGN_OR_RETURN(const auto importer, ingest::Importer::Begin(database, table, options));
  for (const Path& file : files) {
    ASSIGN_OR_RETURN(auto source, format::OpenSource(file));
    RETURN_IF_ERROR(importer->Read(std::move(source)));
  }
  return importer->Commit();
}

absl::StatusOr<ImportReport> ImportStream(const Database& database, std::string_view table,
                                          std::istream& input, const ImportOptions& options) {
  ASSIGN_OR_RETURN(const auto importer, ingest::Importer::Begin(database, table, options));
  RETURN_IF_ERROR(importer->Read(format::StreamSource(input, "input")));
  return importer->Commit();
}

}  // namespace rowloom
