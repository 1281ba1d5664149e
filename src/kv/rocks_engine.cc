// The engine on RocksDB. A space is a column family, and a run is a series of SST files.

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/container/fixed_array.h"
#include "base/hash.h"
#include "base/status.h"
#include "kv/engine.h"

namespace rowloom::kv {
namespace {

constexpr uint64_t kRunFileBytes = uint64_t{128} << 20;

// RocksDB 11 opens into a unique_ptr only.
#if ROCKSDB_MAJOR >= 11
using OpenedDb = std::unique_ptr<rocksdb::DB>;
#else
using OpenedDb = rocksdb::DB*;
#endif

absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption()) return DataLoss(status.ToString());
  if (status.IsNoSpace()) return ResourceExhausted(status.ToString());
  if (status.IsInvalidArgument()) return InvalidArgument(status.ToString());
  // Never Aborted or NotFound, which tell the store's callers about their cells.
  return status.IsIOError() ? Unavailable(status.ToString()) : Internal(status.ToString());
}

rocksdb::Options Tuned(const RocksOptions& ours) {
  rocksdb::Options options;
  options.create_if_missing = ours.create_if_missing;
  // The default drops, in silence, every write after a damaged log record.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.db_write_buffer_size = ours.cache_bytes / 2;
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

struct RocksSpace : Space {
  std::unique_ptr<rocksdb::ColumnFamilyHandle> handle;
};

rocksdb::ColumnFamilyHandle* Unwrap(const Space& space) {
  return static_cast<const RocksSpace&>(space).handle.get();
}

class RocksCursor : public Cursor {
 public:
  RocksCursor(rocksdb::DB& db, rocksdb::ReadOptions options, const Space& space, KeyRange range)
      : range_(std::move(range)), first_(range_.first), limit_(range_.limit) {
    options.iterate_lower_bound = &first_;
    if (!limit_.empty()) options.iterate_upper_bound = &limit_;
    options.fill_cache = false;  // A scan must not push out the rows that requests read.
    iterator_.reset(db.NewIterator(options, Unwrap(space)));
  }

  void Next() override {
    iterator_->Next();
    Settle();
  }

  void Seek(std::string_view key) override {
    iterator_->Seek(std::max<std::string_view>(key, range_.first));
    Settle();
  }

  void SeekToLast() {
    iterator_->SeekToLast();
    Settle();
  }

  absl::Status status() const override { return ToStatus(iterator_->status()); }

 private:
  void Settle() {
    valid_ = iterator_->Valid();
    if (!valid_) return;
    key_ = iterator_->key().ToStringView();
    value_ = iterator_->value().ToStringView();
  }

  const KeyRange range_;
  const rocksdb::Slice first_;
  const rocksdb::Slice limit_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
};

class RocksSnapshot : public Snapshot {
 public:
  RocksSnapshot(std::shared_ptr<Engine> engine, rocksdb::DB& db)
      : engine_(std::move(engine)), db_(db) {
    options_.snapshot = db.GetSnapshot();
  }
  ~RocksSnapshot() override { db_.ReleaseSnapshot(options_.snapshot); }

  absl::Status Get(const Space& space, std::span<const std::string_view> keys,
                   Visitor visit) const override {
    constexpr size_t kOnStack = 8;
    absl::FixedArray<rocksdb::Slice, kOnStack> slices(keys.begin(), keys.end());
    absl::FixedArray<rocksdb::PinnableSlice, kOnStack> values(keys.size());
    absl::FixedArray<rocksdb::Status, kOnStack> statuses(keys.size());
    if (keys.size() == 1) {
      statuses[0] = db_.Get(options_, Unwrap(space), slices[0], values.data());
    } else if (!keys.empty()) {
      db_.MultiGet(options_, Unwrap(space), keys.size(), slices.data(), values.data(),
                   statuses.data());
    }
    for (size_t i = 0; i < keys.size(); ++i) {
      if (statuses[i].IsNotFound()) continue;
      RETURN_IF_ERROR(ToStatus(statuses[i]));
      RETURN_IF_ERROR(visit(i, values[i].ToStringView()));
    }
    return absl::OkStatus();
  }

  std::unique_ptr<Cursor> Scan(const Space& space, KeyRange range) const override {
    auto cursor = std::make_unique<RocksCursor>(db_, options_, space, std::move(range));
    cursor->Seek("");
    return cursor;
  }

  absl::StatusOr<std::optional<std::string>> LastKey(const Space& space,
                                                     KeyRange range) const override {
    RocksCursor cursor(db_, options_, space, std::move(range));
    cursor.SeekToLast();
    RETURN_IF_ERROR(cursor.status());
    return cursor.valid() ? std::optional(std::string(cursor.key())) : std::nullopt;
  }

 private:
  const std::shared_ptr<Engine> engine_;
  rocksdb::DB& db_;
  rocksdb::ReadOptions options_;
};

class RocksBatch : public Batch {
 public:
  explicit RocksBatch(rocksdb::DB& db) : db_(db), batch_(/*reserved_bytes=*/1024) {}

  void Put(const Space& space, std::string_view key, std::string_view value) override {
    status_.Update(ToStatus(batch_.Put(Unwrap(space), key, value)));
  }

  void Delete(const Space& space, std::string_view key) override {
    status_.Update(ToStatus(batch_.Delete(Unwrap(space), key)));
  }

  absl::Status Commit(Sync sync) override {
    RETURN_IF_ERROR(status_);
    rocksdb::WriteOptions options;
    options.sync = sync == Sync::kYes;
    return ToStatus(db_.Write(options, &batch_));
  }

 private:
  rocksdb::DB& db_;
  rocksdb::WriteBatch batch_;
  absl::Status status_;
};

class RocksRun : public Run {
 public:
  RocksRun(const rocksdb::Options& options, const Path& scratch)
      : writer_(rocksdb::EnvOptions(), options, nullptr, /*invalidate_page_cache=*/false),
        stem_(scratch / Concat(absl::Hex(RandomIdentity()), "-")) {}

  absl::Status Add(std::string_view key, std::string_view value) override {
    if (!open_) {
      if (!files_.empty() && key <= last_key_) return InvalidArgument("a run's keys must ascend");
      files_.push_back(Concat(stem_, files_.size(), ".sst"));
      RETURN_IF_ERROR(ToStatus(writer_.Open(files_.back())));
      open_ = true;
    }
    RETURN_IF_ERROR(ToStatus(writer_.Put(key, value)));
    if (writer_.FileSize() < kRunFileBytes) return absl::OkStatus();
    last_key_ = key;
    return Finish();
  }

  absl::Status Finish() override {
    return std::exchange(open_, false) ? ToStatus(writer_.Finish()) : absl::OkStatus();
  }

  const std::vector<std::string>& files() const { return files_; }

 private:
  rocksdb::SstFileWriter writer_;
  const std::string stem_;
  std::vector<std::string> files_;
  std::string last_key_;  // Of the last full file.
  bool open_ = false;
};

class RocksEngine : public Engine, public std::enable_shared_from_this<RocksEngine> {
 public:
  explicit RocksEngine(const RocksOptions& options) : options_(Tuned(options)) {}

  // With nothing left in the write-ahead log, the next open is quick.
  ~RocksEngine() override {
    for (const auto& [name, space] : spaces_) {
      db_->Flush(rocksdb::FlushOptions(), space.handle.get()).PermitUncheckedError();
    }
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
    rocksdb::ColumnFamilyHandle* handle = nullptr;
    RETURN_IF_ERROR(ToStatus(db_->CreateColumnFamily(options_, std::string(name), &handle)));
    RocksSpace& space = spaces_[std::string(name)];
    space.handle.reset(handle);
    return &space;
  }

  std::unique_ptr<const Snapshot> NewSnapshot() override {
    return std::make_unique<RocksSnapshot>(shared_from_this(), *db_);
  }

  std::unique_ptr<Batch> NewBatch() override { return std::make_unique<RocksBatch>(*db_); }

  std::unique_ptr<Run> NewRun(const Path& scratch) override {
    return std::make_unique<RocksRun>(options_, scratch);
  }

  absl::Status Ingest(std::span<const Ingestion> runs) override {
    std::vector<rocksdb::IngestExternalFileArg> families;
    for (const auto [space, run] : runs) {
      for (const std::string& file : static_cast<RocksRun*>(run)->files()) {
        auto family = std::ranges::find(families, Unwrap(*space),
                                        &rocksdb::IngestExternalFileArg::column_family);
        if (family == families.end()) {
          family = families.emplace(family);
          family->column_family = Unwrap(*space);
          family->options.move_files = true;
          family->options.write_global_seqno = false;
        }
        family->external_files.push_back(file);
      }
    }
    if (families.empty()) return absl::OkStatus();
    // Ingested files bypass the log, and could otherwise outlive an earlier unsynced write.
    RETURN_IF_ERROR(ToStatus(db_->SyncWAL()));
    return ToStatus(db_->IngestExternalFiles(families));
  }

 private:
  const rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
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
