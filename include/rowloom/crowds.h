// Selecting the rows of a view by a rule, and saving them as crowds. See docs/crowds.md.

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "rowloom/database.h"
#include "rowloom/id_set.h"
#include "rowloom/membership.h"
#include "rowloom/position.h"
#include "rowloom/view.h"

namespace rowloom {

struct CrowdsOptions {
  // Follow the table, and republish its live crowds, on threads of this object's. Otherwise both
  // happen only within calls.
  bool background = true;
  // The pause between two looks at the live crowds.
  absl::Duration live_interval = absl::Milliseconds(200);
};

struct SelectOptions {
  // The answer shows this position or a later one. If empty, it shows every write that returned
  // before the call. Position{} waits for no write, and takes live crowds as they are published.
  std::optional<Position> at_least;
  // How long to wait for the background thread to get there; then DeadlineExceeded. It does not
  // bound the first read of a field.
  absl::Duration timeout = absl::InfiniteDuration();
};

struct SaveOptions {
  // The share of the members that conditions admit, from 0 to 100 in steps of 0.01. If empty, a
  // crowd keeps the share that it had, and a new one admits all.
  std::optional<double> rollout_percent;
  // Keep the crowd equal to its rule as the table changes, until it is saved without this. The
  // members of this version are replaced, so following makes no new versions.
  bool live = false;
};

// A cheap, thread-safe handle, which keeps its database open. Any number may be open at once.
//
// Every scalar or repeated scalar field serves as a tag. The first rule that names a field reads
// the view once; from then on the field follows the table's changes in memory.
class Crowds {
 public:
  static absl::StatusOr<Crowds> Open(const ViewHandle& view, const CrowdsOptions& options = {});

  // The rows that match a rule such as "age BETWEEN 18 AND 35 AND city IN ('上海', '北京')".
  // InvalidArgument, naming the place, if it is malformed or does not fit the fields. NotFound if
  // it names an unknown crowd.
  absl::StatusOr<IdSet> Select(std::string_view rule, const SelectOptions& options = {}) const;
  absl::StatusOr<uint64_t> Count(std::string_view rule, const SelectOptions& options = {}) const;

  // Durably stores the rows that match now as the crowd's next version, and makes it current. The
  // newest five are kept. Names are shared by the whole database, and are made of letters, digits,
  // _ and $. A call that is refused saves nothing.
  absl::StatusOr<CrowdInfo> Save(std::string_view name, std::string_view rule,
                                 const SaveOptions& options = {}) const;

  // The members of a crowd's current version, whatever its rollout. A live crowd shows every
  // earlier write. NotFound if there is none.
  absl::StatusOr<IdSet> Members(std::string_view name) const;

  // Returns once the published versions of this table's live crowds show every earlier write.
  absl::Status CatchUp() const;
  // The same for the live ones among these crowds, whatever their tables.
  static absl::Status CatchUp(const Database& database, std::span<const std::string> names);

  // Why the last attempt to republish in the background failed, if it did. It is being retried.
  absl::Status live_status() const;

  // For Membership::Open.
  const std::filesystem::path& published_folder() const;

 private:
  struct Impl;

  explicit Crowds(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<Impl> impl_;
};

}  // namespace rowloom
