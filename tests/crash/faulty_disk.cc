#include "crash/faulty_disk.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <ranges>
#include <thread>
#include <utility>
#include <vector>

#include "store/access.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom::test {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class FaultyDisk::Files : public rocksdb::FileSystemWrapper {
 public:
  explicit Files(uint32_t seed)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), random_(seed) {}

  const char* Name() const override { return "FaultyDisk"; }

  void Set(std::optional<Fault> fault, int operations) {
    const std::lock_guard lock(mutex_);
    fault_ = fault;
    operations_left_ = operations;
  }

  void LoseUnsyncedData() {
    const std::lock_guard lock(mutex_);
    for (const auto& [path, synced] : synced_sizes_) {
      if (!Exists(path)) continue;
      const uint64_t unsynced = std::filesystem::file_size(path) - *synced;
      const uint64_t kept[] = {0, unsynced, random_() % (unsynced + 1)};
      std::filesystem::resize_file(path, *synced + kept[random_() % 3]);
    }
    for (const auto& [folder, undos] : unsynced_names_) {
      if (random_() % 2 == 0) continue;
      for (const auto& undo : undos | std::views::reverse) undo();
    }
    synced_sizes_.clear();
    unsynced_names_.clear();
    fault_.reset();
  }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    return Do(Kind::kWrite, [&] {
      NoteNewName(path);
      IOStatus status = target()->NewWritableFile(path, options, file, debug);
      synced_sizes_[path] = std::make_shared<uint64_t>(0);
      if (status.ok()) *file = std::make_unique<File>(std::move(*file), *this, synced_sizes_[path]);
      return status;
    });
  }

  // RocksDB reopens an ingested file only to sync it, which its writer has done.
  IOStatus ReopenWritableFile(const std::string& /*path*/, const rocksdb::FileOptions& /*options*/,
                              std::unique_ptr<rocksdb::FSWritableFile>* /*file*/,
                              IODebugContext* /*debug*/) override {
    return IOStatus::NotSupported("reopening");
  }

  IOStatus NewDirectory(const std::string& path, const IOOptions& options,
                        std::unique_ptr<rocksdb::FSDirectory>* folder,
                        IODebugContext* debug) override {
    IOStatus status = target()->NewDirectory(path, options, folder, debug);
    if (status.ok()) *folder = std::make_unique<Folder>(*this, path);
    return status;
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return Do(Kind::kWrite, [&] {
      NoteNewName(to);
      synced_sizes_.erase(to);
      if (auto size = synced_sizes_.extract(from)) synced_sizes_[to] = size.mapped();
      return target()->RenameFile(from, to, options, debug);
    });
  }

  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& options,
                    IODebugContext* debug) override {
    return Do(Kind::kWrite, [&] {
      NoteNewName(to);
      return target()->LinkFile(from, to, options, debug);
    });
  }

  IOStatus DeleteFile(const std::string& path, const IOOptions& options,
                      IODebugContext* debug) override {
    return Do(Kind::kDelete, [&] { return target()->DeleteFile(path, options, debug); });
  }

 private:
  enum class Kind { kWrite, kSync, kDelete };

  // Syncs only move a mark, since nothing here outlives the machine.
  class File : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(std::unique_ptr<FSWritableFile> file, Files& disk, std::shared_ptr<uint64_t> synced)
        : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk), synced_(std::move(synced)) {}

    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    IODebugContext* debug) override {
      const auto append = [&](size_t size) {
        size_ += size;
        return target()->Append(rocksdb::Slice(data.data(), size), options, debug);
      };
      IOStatus status = disk_.Do(Kind::kWrite, [&] { return append(data.size()); });
      if (status.ok()) return status;
      const std::lock_guard lock(disk_.mutex_);  // A failed write may leave a part of its bytes.
      append(disk_.random_() % (data.size() + 1)).PermitUncheckedError();
      return status;
    }
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    const rocksdb::DataVerificationInfo& /*checksum*/,
                    IODebugContext* debug) override {
      return Append(data, options, debug);
    }
    IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return disk_.Do(Kind::kSync, [&] {
        *synced_ = size_;
        return IOStatus::OK();
      });
    }
    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
      return Sync(options, debug);
    }

   private:
    Files& disk_;
    const std::shared_ptr<uint64_t> synced_;  // Guarded by the disk's mutex.
    uint64_t size_ = 0;                       // Guarded by the disk's mutex.
  };

  class Folder : public rocksdb::FSDirectory {
   public:
    Folder(Files& disk, Path path) : disk_(disk), path_(std::move(path)) {}

    IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return disk_.Do(Kind::kSync, [&] {
        disk_.unsynced_names_.erase(path_);
        return IOStatus::OK();
      });
    }
    IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return IOStatus::OK();
    }

   private:
    Files& disk_;
    const Path path_;
  };

  IOStatus Do(Kind kind, const std::function<IOStatus()>& operation) {
    std::unique_lock lock(mutex_);
    const bool only_syncs = fault_ == Fault::kSyncError || fault_ == Fault::kSlowSyncError;
    const bool spared = !fault_.has_value() ||
                        (kind == Kind::kDelete && fault_ != Fault::kPowerLoss) ||
                        (kind == Kind::kWrite && only_syncs);
    if (spared || operations_left_-- > 0) return operation();
    if (fault_ == Fault::kSlowSyncError) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      lock.lock();
    }
    return fault_ == Fault::kFull ? IOStatus::NoSpace("no space left on device")
                                  : IOStatus::IOError("input/output error");
  }

  void NoteNewName(const Path& path) {
    unsynced_names_[path.parent_path()].emplace_back([path, before = ReadFile(path)] {
      if (before.ok()) {
        WriteFile(path, *before);
      } else {
        std::filesystem::remove(path);
      }
    });
  }

  std::mutex mutex_;  // Guards the rest.
  std::mt19937 random_;
  std::optional<Fault> fault_;
  int64_t operations_left_ = 0;
  std::map<Path, std::shared_ptr<uint64_t>> synced_sizes_;
  std::map<Path, std::vector<std::function<void()>>> unsynced_names_;  // How to undo each.
};

struct FaultyDisk::Impl {
  std::shared_ptr<Files> files;
  std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(files);
};

FaultyDisk::FaultyDisk(uint32_t seed)
    : impl_(std::make_unique<Impl>(Impl{std::make_shared<Files>(seed)})) {}

FaultyDisk::~FaultyDisk() = default;

absl::StatusOr<Database> FaultyDisk::Open(const Path& folder, const DatabaseOptions& options) {
  ASSIGN_OR_RETURN(auto store, store::Store::Open(folder, options, impl_->env.get()));
  return store::Access::MakeDatabase(std::move(store));
}

void FaultyDisk::FailAfter(int operations, Fault fault) { impl_->files->Set(fault, operations); }

void FaultyDisk::Mend() { impl_->files->Set(std::nullopt, 0); }

void FaultyDisk::LoseUnsyncedData() { impl_->files->LoseUnsyncedData(); }

}  // namespace rowloom::test
