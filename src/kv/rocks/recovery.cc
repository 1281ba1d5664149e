#include "kv/rocks/recovery.h"

#include "kv/rocks/types.h"

namespace rowloom::kv {

void Recovery::OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                                 rocksdb::Status* error) {
  // Memory is intact after an I/O error, so this is the severity from which a flush recovers.
  if (error->IsIOError()) *error = rocksdb::Status(*error, rocksdb::Status::Severity::kHardError);
  stopped_ = true;
}

// RocksDB's own attempts come seconds apart, and refuse ours meanwhile.
void Recovery::OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/,
                                    rocksdb::Status error, bool* automatic) {
  error.PermitUncheckedError();
  *automatic = false;
}

absl::Status Recovery::Restart(rocksdb::DB& db) {
  const std::lock_guard lock(mutex_);
  if (!stopped_.exchange(false)) return absl::OkStatus();

  // The write-ahead log may end in half a record, and must be replaced. Only the flush of a write
  // buffer that holds something does that, and all may be empty. So put something in one.
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;
  rocksdb::Status status = db.Resume();
  if (status.ok()) status = db.Delete(unlogged, "");
  if (status.ok() && !db.Flush(rocksdb::FlushOptions()).ok()) status = db.Resume();

  stopped_ = !status.ok();
  return ToStatus(status);
}

}  // namespace rowloom::kv
