// Files and folders, with errors that name the path.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace rowloom {

using Path = std::filesystem::path;

// The current errno as "cannot <action> <path>: <reason>".
absl::Status ErrnoError(std::string_view action, const Path& path);

// An open file descriptor.
class File {
 public:
  // `flags` are those of open(2).
  static absl::StatusOr<File> Open(const Path& path, int flags);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  const Path& path() const { return path_; }
  int descriptor() const { return descriptor_; }

  absl::StatusOr<uint64_t> Size() const;
  absl::Status Write(std::string_view bytes) const;
  absl::Status Sync() const;

  // An exclusive lock against every other open of this file, held until it closes.
  absl::Status Lock() const;
  absl::StatusOr<bool> TryLock() const;

 private:
  File(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  Path path_;
  int descriptor_;
};

bool Exists(const Path& path);
absl::StatusOr<std::string> ReadFile(const Path& path);
absl::Status Rename(const Path& from, const Path& to);
absl::Status RemoveAll(const Path& path);

// Creates a folder and its missing parents, durably.
absl::Status CreateFolders(const Path& folder);
// Makes the creations and renames inside a folder durable.
absl::Status SyncFolder(const Path& folder);
// The names in a folder, sorted.
absl::StatusOr<std::vector<std::string>> ListFolder(const Path& folder);

// A new folder that is removed, with its contents, when this object goes.
class TempFolder {
 public:
  // Makes <parent>/<prefix><random>. An empty `parent` means the system's temporary folder.
  static absl::StatusOr<TempFolder> Create(const Path& parent = {},
                                           std::string_view prefix = "rowloom-");

  TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  TempFolder& operator=(TempFolder&& other) noexcept {
    std::swap(path_, other.path_);
    return *this;
  }
  ~TempFolder();

  const Path& path() const { return path_; }

 private:
  explicit TempFolder(Path path) : path_(std::move(path)) {}

  Path path_;
};

}  // namespace rowloom
