#include "base/executor.h"
#include "base/hash.h"
#include "base/versioned_folder.h"
#include "index/package.h"
#include "index/segment_writer.h"
#include "rowloom/index.h"

namespace rowloom {
namespace {

// The package before the current one stays, for whoever is still copying it to other machines.
constexpr int kVersionsKept = 2;
constexpr int kMaxThreads = 256;

absl::Status CheckOptions(const IndexOptions& options) {
  if (options.shard.index >= options.shard.count) {
    return InvalidArgument("there is no shard ", options.shard.index, " of ", options.shard.count,
                           "; shards count from 0");
  }
  if (options.segment_bytes > index::kMaxSegmentBytes) {
    return InvalidArgument("segment_bytes may be ", index::kMaxSegmentBytes, " at most");
  }
  return absl::OkStatus();
}

absl::StatusOr<index::Segments> WriteSegments(FeedReader& reader, const index::Schema& schema,
                                              const Path& version, const IndexOptions& options) {
  index::SegmentWriter writer(schema,
                              {.folder = version,
                               .segment_bytes = options.segment_bytes,
                               .threads = std::min(ThreadCount(options.threads), kMaxThreads),
                               .shard = options.shard});
  uint64_t rows = 0;
  while (true) {
    ASSIGN_OR_RETURN(const DocumentBatch batch, reader.Next());
    if (batch.empty()) break;
    RETURN_IF_ERROR(writer.Add(batch));
    rows += batch.size();
    if (options.progress) options.progress({.stage = "indexing", .rows = rows});
  }
  if (options.progress) options.progress({.stage = "writing", .rows = rows});
  return writer.Finish();
}

}  // namespace

bool Shard::Holds(RowId id) const {
  return count <= 1 || StableHash(AsBytes<RowId>({&id, 1})) % count == index;
}

absl::StatusOr<IndexReport> BuildIndex(const Feed& feed, const std::filesystem::path& folder,
                                       const IndexOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(index::Schema schema,
                   index::Schema::Make(feed.type(), feed.fields(), options.text, options.analyzer));
  const VersionedFolder versions(folder);
  ASSIGN_OR_RETURN(VersionedFolder::Draft draft, versions.StartDraft());
  if (const Path previous = versions.VersionPath(draft.previous().current);
      Exists(previous) && !index::Package::IsAt(previous)) {
    return FailedPrecondition(folder.string(), " holds something other than a search package");
  }
  // Taken under the folder's lock, so that a later version never has an earlier snapshot.
  ASSIGN_OR_RETURN(const std::unique_ptr<FeedReader> reader, feed.ReadSnapshot());

  index::Package package{.source = feed.source(),
                         .schema = std::move(schema),
                         .shard = options.shard,
                         .position = reader->position()};
  ASSIGN_OR_RETURN(package.segments, WriteSegments(*reader, package.schema, draft.path(), options));
  RETURN_IF_ERROR(package.WriteManifest(draft.path()));

  IndexReport report{.segments = package.segments.size(), .position = package.position};
  for (const auto& segment : package.segments) {
    report.documents += segment->size();
    report.bytes += segment->file().size();
  }
  ASSIGN_OR_RETURN(report.version, std::move(draft).Publish(kVersionsKept));
  return report;
}

}  // namespace rowloom
