// The engine on RocksDB: its settings, and every way to write.

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/version.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "kv/rocks/recovery.h"
#include "kv/rocks/scrub.h"
#include "kv/rocks/types.h"

namespace rowloom::kv {
namespace {

constexpr uint64_t kRunFileBytes = uint64_t{128} << 20;

// RocksDB 11 opens into a unique_ptr only.
#if ROCKSDB_MAJOR >= 11
using OpenedDb = std::unique_ptr<rocksdb::DB>;
#else
using OpenedDb = rocksdb::DB*;
#endif

rocksdb::Options Tuned(const RocksOptions& ours) {
  rocksdb::Options options;
  options.create_if_missing = ours.create_if_missing;
  if (ours.env != nullptr) options.env = ours.env;
  // The default drops, in silence, every write after a damaged log record.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  // A batch whose sync failed may be in the log. It must not come back in only some of its spaces.
  options.atomic_flush = true;
  options.db_write_buffer_size = ours.write_buffer_bytes;
  options.write_buffer_size = ours.write_buffer_bytes / 2;
  options.allow_concurrent_memtable_write = false;  // The store commits from one thread at a time.
  options.max_total_wal_size = uint64_t{512} << 20;
  options.level_compaction_dynamic_level_bytes = true;
  options.compression = rocksdb::kLZ4Compression;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.max_open_files = 512;  // Half of a process's usual limit.
  options.max_file_opening_threads = 1;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;

  // No prefix extractor: with one, a scan across ids can skip rows and still report success.
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(ours.cache_bytes);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.checksum = rocksdb::kXXH3;  // Debian's build has no hardware CRC32.
  table.format_version = 5;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

class RocksBatch : public Batch {
 public:
  RocksBatch(rocksdb::DB& db, Recovery& recovery) : db_(db), recovery_(recovery) {}

  void Put(const Space& space, std::string_view key, std::string_view value) override {
    status_.Update(ToStatus(batch_.Put(FamilyOf(space), key, value)));
  }

  void Delete(const Space& space, std::string_view key) override {
    status_.Update(ToStatus(batch_.Delete(FamilyOf(space), key)));
  }

  void DeleteRange(const Space& space, const KeyRange& range) override {
    status_.Update(ToStatus(batch_.DeleteRange(FamilyOf(space), range.first, range.limit)));
  }

  absl::Status Commit(Sync sync) override {
    absl::Status status = std::exchange(status_, absl::OkStatus());
    if (status.ok()) status = recovery_.Resume(db_);
    if (status.ok()) {
      rocksdb::WriteOptions options;
      options.sync = sync == Sync::kYes;
      status = ToStatus(db_.Write(options, &batch_));
    }
    if (batch_.GetDataSize() > kLargestKeptBatch) batch_ = rocksdb::WriteBatch();
    batch_.Clear();
    return status;
  }

 private:
  static constexpr size_t kLargestKeptBatch = size_t{1} << 20;

  rocksdb::DB& db_;
  Recovery& recovery_;
  rocksdb::WriteBatch batch_;
  absl::Status status_;
};

// A series of SST files.
class RocksRun : public Run {
 public:
  RocksRun(const rocksdb::Options& options, const Path& scratch)
      : writer_(rocksdb::EnvOptions(), options, nullptr, /*invalidate_page_cache=*/false),
        stem_(scratch / Concat(absl::Hex(RandomIdentity()), "-")) {}

  absl::Status Add(std::string_view key, std::string_view value) override {
    return Append(key, [&] { return writer_.Put(key, value); });
  }

  absl::Status Remove(std::string_view key) override {
    return Append(key, [&] { return writer_.Delete(key); });
  }

  absl::Status Finish() override {
    return std::exchange(open_, false) ? ToStatus(writer_.Finish()) : absl::OkStatus();
  }

  const std::vector<std::string>& files() const { return files_; }

 private:
  template <typename Write>
  absl::Status Append(std::string_view key, Write write) {
    if (!open_) {
      if (!files_.empty() && key <= last_key_) return InvalidArgument("a run's keys must ascend");
      files_.push_back(Concat(stem_, files_.size(), ".sst"));
      RETURN_IF_ERROR(ToStatus(writer_.Open(files_.back())));
      open_ = true;
    }
    RETURN_IF_ERROR(ToStatus(write()));
    if (writer_.FileSize() < kRunFileBytes) return absl::OkStatus();
    last_key_ = key;
    return Finish();
  }

  rocksdb::SstFileWriter writer_;
  const std::string stem_;
  std::vector<std::string> files_;
  std::string last_key_;  // Of the last full file.
  bool open_ = false;
};

class RocksEngine : public Engine, public std::enable_shared_from_this<RocksEngine> {
 public:
  explicit RocksEngine(const RocksOptions& options) : options_(Tuned(options)) {
    options_.listeners.push_back(recovery_);
  }

  // With nothing left in the write-ahead log, the next open is quick.
  ~RocksEngine() override {
    if (db_ != nullptr) Flush().IgnoreError();
  }

  absl::Status Open(const Path& folder) {
    std::vector<std::string> names = {rocksdb::kDefaultColumnFamilyName};
    if (Exists(folder / "CURRENT")) {
      RETURN_IF_ERROR(ToStatus(rocksdb::DB::ListColumnFamilies(options_, folder, &names)));
    } else if (!options_.create_if_missing) {
      return DataLoss((folder / "CURRENT").string(), " is missing");
    }
    std::vector<rocksdb::ColumnFamilyDescriptor> families;
    families.reserve(names.size());
    for (const std::string& name : names) families.emplace_back(name, options_);

    std::vector<rocksdb::ColumnFamilyHandle*> handles;
    OpenedDb db{};
    RETURN_IF_ERROR(ToStatus(rocksdb::DB::Open(options_, folder, families, &handles, &db)));
    db_ = std::unique_ptr<rocksdb::DB>(std::exchange(db, nullptr));
    for (size_t i = 0; i < names.size(); ++i) spaces_[names[i]].handle.reset(handles[i]);
    return absl::OkStatus();
  }

  absl::StatusOr<const Space*> OpenSpace(std::string_view name) override {
    const std::lock_guard lock(mutex_);
    if (const auto found = spaces_.find(name); found != spaces_.end()) return &found->second;
    RETURN_IF_ERROR(recovery_->Resume(*db_));
    rocksdb::ColumnFamilyHandle* handle = nullptr;
    RETURN_IF_ERROR(ToStatus(db_->CreateColumnFamily(options_, std::string(name), &handle)));
    RocksSpace& space = spaces_[std::string(name)];
    space.handle.reset(handle);
    return &space;
  }

  std::unique_ptr<const Snapshot> NewSnapshot() override {
    return NewRocksSnapshot(shared_from_this(), *db_);
  }

  std::unique_ptr<Batch> NewBatch() override {
    return std::make_unique<RocksBatch>(*db_, *recovery_);
  }

  std::unique_ptr<Run> NewRun(const Path& scratch) override {
    return std::make_unique<RocksRun>(options_, scratch);
  }

  absl::Status Ingest(std::span<const Ingestion> runs) override {
    std::vector<rocksdb::IngestExternalFileArg> families;
    for (const auto [space, run] : runs) {
      for (const std::string& file : static_cast<RocksRun*>(run)->files()) {
        auto family = std::ranges::find(families, FamilyOf(*space),
                                        &rocksdb::IngestExternalFileArg::column_family);
        if (family == families.end()) {
          family = families.emplace(family);
          family->column_family = FamilyOf(*space);
          family->options.move_files = true;
          family->options.write_global_seqno = false;
        }
        family->external_files.push_back(file);
      }
    }
    if (families.empty()) return absl::OkStatus();
    const std::lock_guard lock(files_mutex_);
    RETURN_IF_ERROR(recovery_->Resume(*db_));
    // Ingested files bypass the log, and could otherwise outlive an earlier unsynced write.
    RETURN_IF_ERROR(ToStatus(db_->SyncWAL()));
    return ToStatus(db_->IngestExternalFiles(families));
  }

  uint64_t Weigh(const Space& space, const KeyRange& range) override {
    const rocksdb::Range bounds(range.first, range.limit);
    uint64_t bytes = 0;
    db_->GetApproximateSizes({.include_memtables = true}, FamilyOf(space), &bounds, 1, &bytes)
        .PermitUncheckedError();
    return bytes;
  }

  Usage usage() override {
    using Properties = rocksdb::DB::Properties;
    const auto sum = [&](const std::string& property) {
      uint64_t value = 0;
      db_->GetAggregatedIntProperty(property, &value);
      return value;
    };
    uint64_t cached = 0;  // All spaces share one cache.
    db_->GetIntProperty(Properties::kBlockCacheUsage, &cached);
    return {.disk_bytes = sum(Properties::kTotalSstFilesSize),
            .buffer_bytes = sum(Properties::kSizeAllMemTables) + cached,
            .index_bytes = sum(Properties::kEstimateTableReadersMem)};
  }

  absl::Status Scrub(const Space& space, std::span<const KeyRange> ranges,
                     Deadline deadline) override {
    RETURN_IF_ERROR(Flush());
    return ScrubFiles(*db_, space, ranges, deadline);
  }

  absl::Status Checkpoint(const Path& folder) override {
    RETURN_IF_ERROR(Flush());  // The long part, for which no load need wait.
    const std::lock_guard lock(files_mutex_);
    rocksdb::Checkpoint* created = nullptr;
    RETURN_IF_ERROR(ToStatus(rocksdb::Checkpoint::Create(db_.get(), &created)));
    return ToStatus(std::unique_ptr<rocksdb::Checkpoint>(created)->CreateCheckpoint(folder));
  }

  absl::Status Verify() override { return ToStatus(db_->VerifyChecksum()); }

 private:
  // Moves every write into files, after which RocksDB removes the write-ahead log.
  absl::Status Flush() {
    RETURN_IF_ERROR(recovery_->Resume(*db_));
    std::vector<rocksdb::ColumnFamilyHandle*> families;
    {
      const std::lock_guard lock(mutex_);
      for (const auto& [name, space] : spaces_) families.push_back(space.handle.get());
    }
    return ToStatus(db_->Flush(rocksdb::FlushOptions(), families));
  }

  const std::shared_ptr<Recovery> recovery_ = std::make_shared<Recovery>();
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  // A checkpoint lists the files first and the write-ahead log after. An ingestion between the two
  // would be missing from it, while later batches were there.
  std::mutex files_mutex_;
  std::mutex mutex_;
  // Guarded by mutex_. After db_, because handles must go first.
  std::map<std::string, RocksSpace, std::less<>> spaces_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Engine>> OpenRocksEngine(const Path& folder,
                                                        const RocksOptions& options) {
  auto engine = std::make_shared<RocksEngine>(options);
  RETURN_IF_ERROR(engine->Open(folder));
  return engine;
}

}  // namespace rowloom::kv
