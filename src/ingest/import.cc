#include "rowloom/import.h"

#include <utility>

#include "base/status.h"
#include "format/source.h"
#include "ingest/importer.h"

namespace rowloom {

absl::StatusOr<ImportReport> ImportFiles(const Database& database, std::string_view table,
                                         const std::vector<std::filesystem::path>& files,
                                         const ImportOptions& options) {
  // A mistyped last name should not cost the time that the other files take.
  std::vector<Input> inputs;
  for (const Path& file : files) {
    ASSIGN_OR_RETURN(const std::vector<std::string> parts, ListParts(file));
    if (parts.empty()) {
      ASSIGN_OR_RETURN(inputs.emplace_back(), FileInput(file));
    }
    for (const std::string& part : parts) {
      ASSIGN_OR_RETURN(inputs.emplace_back(), FileInput(file / part));
    }
  }
  return ImportInputs(database, table, std::move(inputs), options);
}

absl::StatusOr<ImportReport> ImportInputs(const Database& database, std::string_view table,
                                          std::vector<Input> inputs, const ImportOptions& options) {
  ASSIGN_OR_RETURN(const auto importer, ingest::Importer::Begin(database, table, options));
  for (Input& input : inputs) {
    RETURN_IF_ERROR(importer->Read(format::InputSource(std::move(input))));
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
