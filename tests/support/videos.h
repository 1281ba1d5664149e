// A table of test::Video, for the tests of the store and of views.

#pragma once

#include <map>
#include <string>
#include <string_view>

#include "rowloom/database.h"
#include "store/bulk_load.h"
#include "support/status.h"
#include "support/test_rows.pb.h"

namespace rowloom::test {

inline Table<Video> OpenVideos(const Database& database) {
  return Must(database.OpenTable<Video>("videos", {.columns = {{"fs", {"title", "uname"}},
                                                               {"stats", {"plays", "rating"}},
                                                               {"eb", {"doc_embedding"}},
                                                               {"eb1", {"doc_embedding"}}}}));
}

inline Video Titled(const std::string& title) {
  Video video;
  video.set_title(title);
  return video;
}

inline Video Played(int64_t plays) {
  Video video;
  video.set_plays(plays);
  return video;
}

// Starts a load of these rows into an existing table's column.
inline store::BulkLoad StartLoad(const Database& database, std::string_view column,
                                 const std::map<RowId, Video>& rows, LoadOptions options = {}) {
  auto load = Must(store::BulkLoad::Begin(database, "videos", column, std::move(options)));
  for (const auto& [id, row] : rows) EXPECT_OK(load.Add(id, row.SerializeAsString()));
  return load;
}

inline absl::StatusOr<LoadReport> Commit(store::BulkLoad load) {
  const store::LoadSchema schema = *load.existing();
  return std::move(load).Commit(schema);
}

}  // namespace rowloom::test
