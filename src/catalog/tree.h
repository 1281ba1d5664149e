// Walking, copying and publishing trees of files.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files.h"

namespace rowloom::catalog {

// Absolute, with no link, dot or final slash in it. The path need not exist.
absl::StatusOr<Path> Canonical(const Path& path);
// InvalidArgument if `path` is the folder or lies in it.
absl::Status CheckOutside(const Path& folder, const Path& path);

struct TreeEntry {
  Path path;  // From the tree's root.
  bool is_folder = false;
  uint64_t size = 0;
};

// Each folder comes before its contents. Leaves out the drafts and partial files of writers, and
// whatever one of them removes meanwhile.
absl::StatusOr<std::vector<TreeEntry>> ListTree(const Path& root);

// A hard link to a file that never changes. An empty one is made anew, as a lock must not be
// shared.
absl::Status LinkFile(const Path& from, const Path& to, uint64_t size);

struct Digest {
  uint64_t size = 0;
  uint64_t checksum = 0;

  friend bool operator==(const Digest&, const Digest&) = default;
};

// Reads a file. Given `copy`, also writes its bytes durably to that new file.
absl::StatusOr<Digest> DigestFile(const Path& path, const std::optional<Path>& copy = std::nullopt);

// A folder that is filled under a temporary name, beside the place where it is to appear.
class NewFolder {
 public:
  // AlreadyExists unless `target` is absent or an empty folder. Others get no more access to it
  // than they have to `source`, outside which it must lie.
  static absl::StatusOr<NewFolder> Begin(const Path& target, const Path& source);

  const Path& path() const { return draft_.path(); }

  // Syncs the folders in it. Its files are their writers' to sync.
  absl::Status Sync() const;
  // Puts it in place. Only its own list of names may have changed since Sync.
  absl::Status Publish() &&;

 private:
  NewFolder(Path target, TempFolder draft) : target_(std::move(target)), draft_(std::move(draft)) {}

  Path target_;
  TempFolder draft_;
};

}  // namespace rowloom::catalog
