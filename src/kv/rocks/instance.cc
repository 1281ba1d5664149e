#include "kv/rocks/instance.h"

#include <rocksdb/convenience.h>
#include <rocksdb/listener.h>
#include <rocksdb/version.h>

#include <cstdlib>
#include <tuple>
#include <utility>

namespace rowloom::kv {
namespace {

// RocksDB 11 opens into a unique_ptr only.
#if ROCKSDB_MAJOR >= 11
using OpenedDb = std::unique_ptr<rocksdb::DB>;
#else
using OpenedDb = rocksdb::DB*;
#endif

// RocksDB's statics are made by its first open, so at exit they go before a handle that a host
// declared as a global and filled in later. Closing RocksDB then would crash, and is not needed.
std::atomic<bool> statics_are_gone = false;

void WatchForExit() {
  [[maybe_unused]] static const int kRegistered = std::atexit([] { statics_are_gone = true; });
}

// Closes the fence on the errors that do not pass through it, and keeps RocksDB from resuming.
class FenceKeeper : public rocksdb::EventListener {
 public:
  explicit FenceKeeper(Fence& fence) : fence_(fence) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                         rocksdb::Status* error) override {
    fence_.Close(*error);
  }
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* automatic) override {
    *automatic = false;
  }

 private:
  Fence& fence_;
};

}  // namespace

absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption()) return DataLoss(status.ToString());
  if (status.IsNoSpace()) return ResourceExhausted(status.ToString());
  if (status.IsInvalidArgument()) return InvalidArgument(status.ToString());
  // Never Aborted or NotFound, which tell the store's callers about their cells.
  return status.IsIOError() ? Unavailable(status.ToString()) : Internal(status.ToString());
}

Instance::Instance(rocksdb::Options options, std::weak_ptr<HeldFiles> held)
    : fence_(std::make_shared<Fence>(options.env->GetFileSystem(), std::move(held))),
      env_(rocksdb::NewCompositeEnv(fence_)),
      options_(std::move(options)) {
  options_.env = env_.get();
  options_.max_bgerror_resume_count = 0;
  options_.listeners.push_back(std::make_shared<FenceKeeper>(*fence_));
}

Instance::~Instance() {
  if (db_ == nullptr) return;
  if (statics_are_gone) {
    std::ignore = db_.release();
    std::ignore = env_.release();
    return;
  }
  Flush().IgnoreError();  // With nothing left in the write-ahead log, the next open is quick.
  for (rocksdb::ColumnFamilyHandle* family : Families()) {
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
}

absl::Status Instance::Open(const Path& folder, std::span<const std::string> names, Mode mode) {
  if (names.size() > kMostSpaces) return DataLoss(folder.string(), " has too many column families");
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  descriptors.reserve(names.size());
  for (const std::string& name : names) descriptors.emplace_back(name, options_);

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  OpenedDb db{};
  rocksdb::Status opened =
      mode == Mode::kWritable
          ? rocksdb::DB::Open(options_, folder, descriptors, &handles, &db)
          : rocksdb::DB::OpenForReadOnly(options_, folder, descriptors, &handles, &db);
  db_ = std::unique_ptr<rocksdb::DB>(std::exchange(db, nullptr));
  for (size_t i = 0; db_ != nullptr && i < handles.size(); ++i) families_[i] = handles[i];
  WatchForExit();
  return Change([&] { return opened; });
}

absl::Status Instance::Create(const RocksSpace& space) {
  return Change([&] {
    rocksdb::ColumnFamilyHandle* handle = nullptr;
    rocksdb::Status created = db_->CreateColumnFamily(options_, space.name, &handle);
    families_[space.index] = handle;
    return created;
  });
}

void Instance::Retire(std::shared_ptr<HeldFiles> held) {
  held_ = std::move(held);
  rocksdb::CancelAllBackgroundWork(db_.get(), /*wait=*/true);
}

absl::Status Instance::Flush() const {
  return Change([&] { return db_->Flush(rocksdb::FlushOptions(), Families()); });
}

std::vector<rocksdb::ColumnFamilyHandle*> Instance::Families() const {
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  for (size_t i = 0; i < kMostSpaces && families_[i] != nullptr; ++i) {
    families.push_back(families_[i]);
  }
  return families;
}

}  // namespace rowloom::kv
