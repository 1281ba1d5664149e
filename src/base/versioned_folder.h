// A folder of immutable versions, of which one is current. Packages and crowds are published so.
//
//   CURRENT       the state, replaced by one atomic rename
//   v1/ v2/       a version each
//   rowloom.lock  held by the one process or thread that is writing
//   draft-*/      a version being written; the next writer removes one that a crash left

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/files.h"

namespace rowloom {

class VersionedFolder {
 public:
  static constexpr std::string_view kDraftPrefix = "draft-";

  struct State {
    uint64_t current = 0;  // Versions count from 1; 0 means that there is none.
    std::string settings;  // The owner's bytes, which switch together with the version.

    friend bool operator==(const State&, const State&) = default;
  };

  // The exclusive right to change the folder. Dropping it unpublished changes nothing.
  class Draft {
   public:
    // An empty folder for the new version's files, which their writers must sync.
    const Path& path() const { return files_.path(); }
    // The state that Publish will replace.
    const State& previous() const { return previous_; }

    // Makes the draft the current version and returns its number. Then removes all but the newest
    // `keep` versions; readers that have their files open are not disturbed.
    absl::StatusOr<uint64_t> Publish(int keep, std::string_view settings = {}) &&;

   private:
    friend class VersionedFolder;
    Draft(Path folder, File lock, TempFolder files, State previous);

    Path folder_;
    File lock_;
    TempFolder files_;
    State previous_;
  };

  explicit VersionedFolder(Path folder) : folder_(std::move(folder)) {}

  const Path& path() const { return folder_; }
  Path VersionPath(uint64_t version) const;

  // Whether a writer has ever started on it.
  bool IsOurs() const;

  // NotFound if nothing was ever published here.
  absl::StatusOr<State> ReadState() const;

  // Calls `open` with the current version's folder. If it fails because a writer pruned that
  // version meanwhile, calls it again with the newer one.
  absl::Status OpenCurrent(
      const std::function<absl::Status(const Path& version, const State& state)>& open) const;

  // Creates the folder if needed, and waits for other writers. Refuses a folder that holds
  // anything else, so a mistyped path destroys nothing.
  absl::StatusOr<Draft> StartDraft() const;

  // Durably removes every draft and version but the current one.
  absl::Status KeepOnlyCurrent() const;

 private:
  Path folder_;
};

}  // namespace rowloom
