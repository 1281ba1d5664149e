// Asking whether an id is in published crowds. Works in any process, from the published files
// alone, and needs neither the database nor RocksDB.

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/position.h"

namespace rowloom {

namespace membership {
class LoadedCrowds;
}  // namespace membership

// One version of a saved crowd.
struct CrowdInfo {
  std::string name;
  uint64_t number = 0;   // Conditions may also call the crowd tag_<number>.
  uint64_t version = 0;  // Counts from 1.
  uint64_t size = 0;     // Its members, whatever the rollout.
  double rollout_percent = 100;
  bool live = false;
  std::string rule;
  Position position;  // The members are the rows that matched the rule here.
};

// A compiled condition. A cheap, thread-safe value that outlives its Membership. Checks take no
// locks, and see each new version of a crowd as soon as it is reloaded.
class Condition {
 public:
  // An id that a crowd's table never held is not a member of that crowd.
  absl::StatusOr<bool> Matches(RowId id) const;
  // An answer for each id, all from the same versions. Several times faster for each id.
  absl::StatusOr<std::vector<bool>> Matches(std::span<const RowId> ids) const;

  // The crowds that it names, at the versions that checks now see.
  std::vector<CrowdInfo> crowds() const;

 private:
  friend class Membership;
  struct Program;

  explicit Condition(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  std::shared_ptr<const Program> program_;
};

struct MembershipOptions {
  // How often a thread looks for new versions. With absl::InfiniteDuration() there is no thread,
  // and only Reload and Compile look.
  absl::Duration reload_interval = absl::Seconds(1);
};

// A cheap, thread-safe handle.
class Membership {
 public:
  // Where the database in a folder publishes its crowds.
  static std::filesystem::path FolderOf(const std::filesystem::path& database);

  // `folder` is Crowds::published_folder(), or a copy of it. NotFound if it does not exist.
  static absl::StatusOr<Membership> Open(const std::filesystem::path& folder,
                                         const MembershipOptions& options = {});

  // Compiles a condition such as "young_fans == 1 && !churned", and loads the current version of
  // each crowd in it. InvalidArgument if it is malformed, NotFound if it names an unknown crowd,
  // and DataLoss if a crowd's files are damaged.
  absl::StatusOr<Condition> Compile(std::string_view condition) const;

  // Switches every condition to the current versions. A crowd that cannot be read keeps the
  // version that it had, and the first such error is returned.
  absl::Status Reload() const;
  // What the last reload returned, including those of the thread.
  absl::Status reload_status() const;

 private:
  explicit Membership(std::shared_ptr<membership::LoadedCrowds> crowds)
      : crowds_(std::move(crowds)) {}

  std::shared_ptr<membership::LoadedCrowds> crowds_;
};

}  // namespace rowloom
