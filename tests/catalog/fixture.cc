#include "catalog/fixture.h"

#include <sstream>

#include "rowloom/put.h"

namespace rowloom::test {
namespace {

ViewHandle VideosOf(const Database& database) {
  return Must(ViewHandle::Open(Must(database.OpenTable("videos"))));
}

}  // namespace

std::vector<Path> FilesUnder(const Path& folder) {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.file_size() > 0) files.push_back(entry.path());
  }
  return files;
}

void Put(const Database& database, const std::string& rows) {
  Must(PutJson(Must(database.OpenTable("videos")), {TextInput("rows", rows)}));
}

std::string Export(const Database& database) {
  std::ostringstream out;
  Must(VideosOf(database).Export(out));
  return out.str();
}

Crowds CrowdsOf(const Database& database) {
  return Must(Crowds::Open(VideosOf(database), {.background = false}));
}

std::vector<RowId> Members(const Database& database, const std::string& crowd) {
  return Must(CrowdsOf(database).Members(crowd)).ToVector();
}

CatalogTest::CatalogTest() { WriteProto(); }

void CatalogTest::WriteProto(const std::string& more_fields) const {
  WriteFile(At("video.proto"),
            "syntax = 'proto3';\npackage site;\n"
            "message Video { int64 id = 1; string title = 2; int64 plays = 3;\n" +
                more_fields + "}\n");
}

absl::StatusOr<ApplyReport> CatalogTest::ApplyText(const std::string& catalog) const {
  return Apply(database(), WriteFile(At("site.txtpb"), catalog));
}

void CatalogTest::Populate() const {
  Must(ApplyText(Concat(kVideos, "}")));
  Put(database(), R"({"id":1,"title":"piano","plays":500}
                     {"id":2,"title":"cats","plays":5}
                     {"id":3,"title":"dogs","plays":900})");
  Must(ApplyText(Concat(kVideos, "index { folder: 'idx' text: 'title' } }")));
  Must(CrowdsOf(database()).Save("popular", "plays > 100"));
}

}  // namespace rowloom::test
