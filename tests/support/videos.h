// A table of test::Video, for the tests of the store and of views.

#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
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

// A database in memory whose time moves, and whose maintenance runs, only when a test says so.
class ManualDatabase {
 public:
  absl::Time now() const { return *now_; }
  void Advance(absl::Duration time) { *now_ += time; }

  const Database& operator*() const { return database_; }
  const Database* operator->() const { return &database_; }

 private:
  std::shared_ptr<absl::Time> now_ = std::make_shared<absl::Time>(absl::FromUnixSeconds(1000));
  Database database_ = Must(Database::InMemory(
      {.background_maintenance = false, .clock = [now = now_] { return *now; }}));
};

// Each change as "position id columns".
inline std::vector<std::string> Lines(const absl::StatusOr<ChangeBatch>& batch) {
  std::vector<std::string> lines;
  const ChangeBatch read = Must(batch);
  lines.reserve(read.changes.size());
  for (const Change& change : read.changes) {
    lines.push_back(
        Concat(change.position.sequence, " ", change.id, " ", absl::StrJoin(change.columns, ",")));
  }
  return lines;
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
