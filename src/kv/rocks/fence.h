// What stands between one open RocksDB and its disk.
//
// RocksDB cannot be trusted to go on after a failed write: 7.8 may keep appending to a torn log,
// and Debian's build then aborts. So the first failure closes the fence, and nothing more reaches
// the disk, as if the process had died there. That RocksDB goes on serving reads, and a second one
// recovers from the files as after any crash.

#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace rowloom::kv {

// Sorted files that a fenced-off RocksDB may still read. They are deleted when this object goes.
class HeldFiles {
 public:
  explicit HeldFiles(std::shared_ptr<rocksdb::FileSystem> disk) : disk_(std::move(disk)) {}
  ~HeldFiles();

  void Add(const std::string& path);

 private:
  const std::shared_ptr<rocksdb::FileSystem> disk_;
  std::mutex mutex_;
  std::vector<std::string> paths_;  // Guarded by mutex_.
};

// Thread-safe.
class Fence : public rocksdb::FileSystemWrapper {
 public:
  // Sorted files are left to `held` for as long as that lives.
  Fence(const std::shared_ptr<rocksdb::FileSystem>& disk, std::weak_ptr<HeldFiles> held)
      : FileSystemWrapper(disk), held_(std::move(held)) {}

  bool closed() const { return closed_.load(std::memory_order_acquire); }
  // OK while it is open.
  rocksdb::Status cause() const;
  // Does nothing if the cause is OK, or if it is closed already.
  void Close(const rocksdb::Status& cause);

  const char* Name() const override { return "Fence"; }

  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus RenameFile(const std::string& from, const std::string& to,
                               const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;

  // The engine's caller locks the folder, and two RocksDBs must share it.
  rocksdb::IOStatus LockFile(const std::string& path, const rocksdb::IOOptions& options,
                             rocksdb::FileLock** lock, rocksdb::IODebugContext* debug) override;

 private:
  class File;

  template <typename Operation>
  rocksdb::IOStatus Pass(Operation operation);

  const std::weak_ptr<HeldFiles> held_;
  std::atomic<bool> closed_ = false;
  mutable std::mutex mutex_;
  rocksdb::Status cause_;  // Guarded by mutex_.
  std::mutex log_mutex_;
  rocksdb::FSWritableFile* last_log_ = nullptr;  // Guarded by log_mutex_.
};

}  // namespace rowloom::kv
