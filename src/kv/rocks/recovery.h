#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <atomic>
#include <mutex>

#include "absl/status/status.h"

namespace rowloom::kv {

// Lets writes go on after a full disk or an I/O error. Left alone, RocksDB refuses every write
// after most such errors until it is opened again. Thread-safe.
class Recovery : public rocksdb::EventListener {
 public:
  // Call before each write. Fails, and may be called again, while the cause lasts.
  absl::Status Resume(rocksdb::DB& db) {
    return stopped_.load(std::memory_order_relaxed) ? Restart(db) : absl::OkStatus();
  }

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override;
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason reason, rocksdb::Status error,
                            bool* automatic) override;

 private:
  absl::Status Restart(rocksdb::DB& db);

  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;  // Held through a restart.
};

}  // namespace rowloom::kv
