#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "crowd/selector.h"
#include "membership/crowd_loader.h"
#include "rowloom/database.h"

namespace rowloom::crowd {

// Keeps a database's live crowds equal to their rules. Several may work on one database at once:
// none replaces members that another published meanwhile. Thread-safe.
class LiveCrowds {
 public:
  // The loader must outlive it. `shared` may be null. If not, its tags serve the crowds of its
  // view.
  LiveCrowds(Database database, membership::CrowdLoader& loader, std::shared_ptr<Selector> shared);

  // Republishes those of these crowds, and of the crowds that they name, that are live and do not
  // show every earlier write. One that fails does not hold up the rest.
  absl::Status Refresh(std::span<const std::string> names);
  // The same for all of a table's live crowds.
  absl::Status RefreshTable(uint64_t table_identity);

 private:
  // The file with this stamp was found to be right at a position, given these inputs.
  struct Verified {
    uint64_t stamp = 0;
    Position position;
    uint64_t inputs_stamp = 0;
  };
  struct Prepared {
    Selector* selector;
    Query query;
  };
  // One call of Refresh.
  struct Pass {
    Position now;
    std::map<std::string, absl::Status> done;
  };

  absl::Status Visit(const std::string& name, Pass& pass);
  absl::Status Update(const std::string& name, Pass& pass);
  absl::StatusOr<Prepared> Prepare(const membership::Origin& origin);
  bool IsPublished(const membership::Entry& entry, const bitmap::Members& members);

  const Database database_;
  membership::CrowdLoader& loader_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<Selector>> selectors_;  // Guarded by mutex_.
  std::map<std::string, Verified> verified_;          // Guarded by mutex_.
};

}  // namespace rowloom::crowd
