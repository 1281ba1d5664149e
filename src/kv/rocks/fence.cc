#include "kv/rocks/fence.h"

#include <utility>

namespace rowloom::kv {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

HeldFiles::~HeldFiles() {
  // The next open removes any that stays.
  for (const std::string& path : paths_)
    disk_->DeleteFile(path, {}, nullptr).PermitUncheckedError();
}

void HeldFiles::Add(const std::string& path) {
  const std::lock_guard lock(mutex_);
  paths_.push_back(path);
}

template <typename Operation>
IOStatus Fence::Pass(Operation operation) {
  if (closed()) return IOStatus::IOError("an earlier write failed");
  IOStatus status = operation();
  Close(status);
  return status;
}

class Fence::File : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  // The failures of a write-ahead log are hidden from RocksDB. The engine asks the fence instead.
  File(std::unique_ptr<FSWritableFile> file, Fence& fence, bool is_log)
      : FSWritableFileOwnerWrapper(std::move(file)), fence_(fence), is_log_(is_log) {}

  ~File() override {
    const std::lock_guard lock(fence_.log_mutex_);
    if (fence_.last_log_ == this) fence_.last_log_ = nullptr;
  }

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  IODebugContext* debug) override {
    return Pass([&] { return target()->Append(data, options, debug); });
  }
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*checksum*/,
                  IODebugContext* debug) override {
    return Append(data, options, debug);
  }
  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    return Pass([&] { return target()->Sync(options, debug); });
  }
  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
    return Pass([&] { return target()->Fsync(options, debug); });
  }

 private:
  template <typename Operation>
  IOStatus Pass(Operation operation) {
    IOStatus status = fence_.Pass(operation);
    return is_log_ ? IOStatus::OK() : std::move(status);
  }

  Fence& fence_;
  const bool is_log_;
};

rocksdb::Status Fence::cause() const {
  if (!closed()) return rocksdb::Status::OK();
  const std::lock_guard lock(mutex_);
  return cause_;
}

void Fence::Close(const rocksdb::Status& cause) {
  if (cause.ok()) return;
  const std::lock_guard lock(mutex_);
  if (!closed()) cause_ = cause;
  closed_.store(true, std::memory_order_release);
}

IOStatus Fence::NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                std::unique_ptr<rocksdb::FSWritableFile>* file,
                                IODebugContext* debug) {
  const bool is_log = path.ends_with(".log");
  std::unique_ptr<rocksdb::FSWritableFile> opened;
  if (is_log) {
    // Recovery takes the cut end of any log for a crash. If a power loss cut this one and left a
    // part of the next, the writes in between would be missing.
    const std::lock_guard lock(log_mutex_);
    if (last_log_ != nullptr) last_log_->Sync({}, debug).PermitUncheckedError();
  }
  IOStatus status = Pass([&] { return target()->NewWritableFile(path, options, &opened, debug); });
  if (!status.ok()) return status;
  *file = std::make_unique<File>(std::move(opened), *this, is_log);
  const std::lock_guard lock(log_mutex_);
  if (is_log) last_log_ = file->get();
  return status;
}

IOStatus Fence::RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                           IODebugContext* debug) {
  return Pass([&] { return target()->RenameFile(from, to, options, debug); });
}

IOStatus Fence::DeleteFile(const std::string& path, const IOOptions& options,
                           IODebugContext* debug) {
  if (closed()) return IOStatus::OK();
  const std::shared_ptr<HeldFiles> held = held_.lock();
  if (held == nullptr || !path.ends_with(".sst")) return target()->DeleteFile(path, options, debug);
  held->Add(path);
  return IOStatus::OK();
}

IOStatus Fence::LockFile(const std::string& /*path*/, const IOOptions& /*options*/,
                         rocksdb::FileLock** lock, IODebugContext* /*debug*/) {
  *lock = nullptr;
  return IOStatus::OK();
}

}  // namespace rowloom::kv
