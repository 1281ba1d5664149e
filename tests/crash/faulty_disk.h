#pragma once

#include <cstdint>
#include <memory>

#include "base/files.h"
#include "rowloom/database.h"

namespace rowloom::test {

// The real disk as a database's engine sees it, but for the faults that a test asks for.
// Thread-safe.
class FaultyDisk {
 public:
  enum class Fault {
    kFull,
    kIoError,
    kSyncError,      // Bytes are taken, and only the sync fails.
    kSlowSyncError,  // The same after a while, in which other threads go on writing.
    kPowerLoss,      // Fails as kIoError does, until LoseUnsyncedData.
  };

  explicit FaultyDisk(uint32_t seed);
  ~FaultyDisk();

  // The database must be closed before the disk goes.
  absl::StatusOr<Database> Open(const Path& folder, const DatabaseOptions& options);

  // Lets this many more writes, syncs and renames succeed, and fails the rest.
  void FailAfter(int operations, Fault fault);
  void Mend();

  // With the database closed: cuts each file back to somewhere after its last sync, may undo the
  // creations and renames since each folder's last sync, and mends the disk.
  void LoseUnsyncedData();

 private:
  class Files;
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace rowloom::test
