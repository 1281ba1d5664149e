// Where a database publishes its crowds.
//
//   named/NAME/          a VersionedFolder: its settings are the crowd's, and vN/members a
//   CrowdFile numbered/N           the name of the crowd that was given this number
//   dictionaries/TABLE/  the id dictionary of the table with this identity
//   live/TABLE/NAME      marks a crowd that may be live, so that nobody has to read them all
//   rowloom.lock         held by whoever is publishing

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "base/versioned_folder.h"
#include "membership/crowd_file.h"
#include "rowloom/membership.h"

namespace rowloom::membership {

// InvalidArgument unless a crowd can have this name.
absl::Status CheckCrowdName(std::string_view name);

// A crowd as it was published at one moment.
struct Entry {
  const Description& description() const { return file.description(); }
  const Origin& origin() const { return description().origin; }
  CrowdInfo info() const;

  Settings settings;
  CrowdFile file;
};

// Reading needs no lock. Thread-safe.
class PublishedFolder {
 public:
  explicit PublishedFolder(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  Path NamedPath() const { return path_ / "named"; }
  VersionedFolder Versions(std::string_view name) const;
  static Path FilePath(const Path& version) { return version / "members"; }
  Path NumberPath(uint64_t number) const;
  Path DictionaryPath(uint64_t table_identity) const;
  Path LivePath(uint64_t table_identity) const;
  Path LockPath() const { return path_ / "rowloom.lock"; }

  // A crowd's current version. NotFound, with a hint, if there is no such crowd.
  absl::StatusOr<Entry> Read(std::string_view name) const;
  absl::StatusOr<Settings> ParseSettings(std::string_view name,
                                         const VersionedFolder::State& state) const;

  // The name of the crowd that a condition's identifier means: itself, unless it is tag_N, no crowd
  // has that name, and one has the number N.
  absl::StatusOr<std::string> Resolve(const std::string& identifier) const;

 private:
  absl::Status Unknown(std::string_view name) const;

  Path path_;
};

}  // namespace rowloom::membership
