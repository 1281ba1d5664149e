// A database on disk, with a catalog beside it.

#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "rowloom/catalog.h"
#include "rowloom/crowds.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom::test {

// The files under a folder that are not empty.
std::vector<Path> FilesUnder(const Path& folder);

// These work on the table "videos".
void Put(const Database& database, const std::string& rows);
std::string Export(const Database& database);
Crowds CrowdsOf(const Database& database);
std::vector<RowId> Members(const Database& database, const std::string& crowd);

class CatalogTest : public testing::Test {
 protected:
  // The start of a table's declaration, on line 1.
  static constexpr const char* kVideos =
      "table { name: 'videos' proto: 'video.proto' message: 'Video'\n";

  CatalogTest();

  Path At(const std::string& name) const { return folder_.path() / name; }
  const Database& database() const { return *database_; }
  void Close() { database_.reset(); }

  // Writes video.proto, with these fields after id, title and plays.
  void WriteProto(const std::string& more_fields = "") const;
  absl::StatusOr<ApplyReport> ApplyText(const std::string& catalog) const;
  // Declares the table with an index, and gives it three rows and the crowd "popular".
  void Populate() const;

 private:
  TempFolder folder_ = NewTempFolder();
  std::optional<Database> database_ = Must(Database::Open(At("db")));
};

}  // namespace rowloom::test
