// A package: a manifest and its segments, as one version of a VersionedFolder.

#pragma once

#include "absl/status/statusor.h"
#include "base/files.h"
#include "index/schema.h"
#include "index/segment.h"
#include "rowloom/index.h"

namespace rowloom::index {

struct Package {
  // Opens the folder's current version.
  static absl::StatusOr<Package> Open(const Path& folder);

  // Whether a version's folder holds a package, and not something else that is versioned.
  static bool IsAt(const Path& version);
  absl::Status WriteManifest(const Path& version) const;

  IndexInfo Info() const;

  FeedSource source;
  Schema schema;
  Shard shard;
  Position position;
  Segments segments;
};

}  // namespace rowloom::index
