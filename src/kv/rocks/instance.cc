#include "kv/rocks/instance.h"

#include <rocksdb/convenience.h>
#include <rocksdb/listener.h>
#include <rocksdb/version.h>

#include <algorithm>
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

// There from an open until a close that leaves the write-ahead log empty.
constexpr std::string_view kOpenMark = "OPEN";

// RocksDB takes a missing log for an empty one, and tools that clean up *.log files remove it.
absl::Status CheckLogIsThere(const Path& folder) {
  if (!Exists(folder / kOpenMark)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(folder));
  if (std::ranges::any_of(names, [](const std::string& name) { return name.ends_with(".log"); })) {
    return absl::OkStatus();
  }
  return DataLoss("it was not closed, and its write-ahead log (a .log file) is gone ",
                  "with the latest writes; put it back, restore a backup, or remove ",
                  (folder / kOpenMark).string(), " to go on without them");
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
  // With nothing left in the write-ahead log, the next open is quick.
  if (Flush().ok()) {
    env_->DeleteFile(Path(db_->GetName()) / kOpenMark).PermitUncheckedError();
    MergeSmallFiles();
  }
  for (rocksdb::ColumnFamilyHandle* family : Families()) {
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
}

absl::Status Instance::Open(const Path& folder, std::span<const std::string> names, Mode mode) {
  if (names.size() > kMostSpaces) return DataLoss(folder.string(), " has too many column families");
  RETURN_IF_ERROR(CheckLogIsThere(folder));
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
  RETURN_IF_ERROR(Change([&] { return opened; }));
  if (mode == Mode::kReadOnly) return absl::OkStatus();
  return Change([&] { return rocksdb::WriteStringToFile(env_.get(), "", folder / kOpenMark); });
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

void Instance::MergeSmallFiles() const {
  constexpr uint64_t kSmallBytes = uint64_t{1} << 20;
  constexpr size_t kWorthMerging = 16;
  for (rocksdb::ColumnFamilyHandle* family : Families()) {
    rocksdb::ColumnFamilyMetaData stored;
    db_->GetColumnFamilyMetaData(family, &stored);
    for (const rocksdb::LevelMetaData& level : stored.levels) {
      std::vector<std::string> neighbours;
      for (size_t i = 0; level.level > 0 && i <= level.files.size(); ++i) {
        if (i < level.files.size() && level.files[i].size < kSmallBytes) {
          neighbours.push_back(level.files[i].name);
          continue;
        }
        if (neighbours.size() >= kWorthMerging) Merge(family, neighbours, level.level);
        neighbours.clear();
      }
    }
  }
}

// RocksDB 7.8 may move another file in between these while they are merged, and then aborts. So it
// starts no compaction meanwhile. The merge gives way to one that is running already.
void Instance::Merge(rocksdb::ColumnFamilyHandle* family, const std::vector<std::string>& files,
                     int level) const {
  const auto hold_compactions = [&](bool held) {
    const std::string value = held ? "true" : "false";
    return Change([&] { return db_->SetOptions(family, {{"disable_auto_compactions", value}}); });
  };
  if (!hold_compactions(true).ok()) return;
  rocksdb::CompactionOptions options;
  options.compression = options_.compression;
  db_->CompactFiles(options, family, files, level).PermitUncheckedError();
  hold_compactions(false).IgnoreError();  // After a failure, the next instance starts afresh.
}

std::vector<rocksdb::ColumnFamilyHandle*> Instance::Families() const {
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  for (size_t i = 0; i < kMostSpaces && families_[i] != nullptr; ++i) {
    families.push_back(families_[i]);
  }
  return families;
}

}  // namespace rowloom::kv
