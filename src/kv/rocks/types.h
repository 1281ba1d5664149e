// What the files of the RocksDB engine share. A space is a column family.

#pragma once

#include <rocksdb/db.h>

#include <memory>

#include "base/status.h"
#include "kv/engine.h"

namespace rowloom::kv {

inline absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption()) return DataLoss(status.ToString());
  if (status.IsNoSpace()) return ResourceExhausted(status.ToString());
  if (status.IsInvalidArgument()) return InvalidArgument(status.ToString());
  // Never Aborted or NotFound, which tell the store's callers about their cells.
  return status.IsIOError() ? Unavailable(status.ToString()) : Internal(status.ToString());
}

struct RocksSpace : Space {
  std::unique_ptr<rocksdb::ColumnFamilyHandle> handle;
};

inline rocksdb::ColumnFamilyHandle* FamilyOf(const Space& space) {
  return static_cast<const RocksSpace&>(space).handle.get();
}

// `engine` owns `db`.
std::unique_ptr<const Snapshot> NewRocksSnapshot(std::shared_ptr<Engine> engine, rocksdb::DB& db);

}  // namespace rowloom::kv
