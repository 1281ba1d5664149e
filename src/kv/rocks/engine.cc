// The engine on RocksDB: its settings, and every way to write.

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "kv/rocks/instance.h"
#include "kv/rocks/scrub.h"
#include "kv/rocks/write_buffer.h"

namespace rowloom::kv {
namespace {

constexpr uint64_t kRunFileBytes = uint64_t{128} << 20;

// Errors reach callers as statuses. RocksDB's own logger aborts Debian's build on a full disk.
class NoLog : public rocksdb::Logger {
 public:
  NoLog() : Logger(rocksdb::HEADER_LEVEL) {}

  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::Options Tuned(const RocksOptions& ours, std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::Options options;
  options.create_if_missing = ours.create_if_missing;
  if (ours.env != nullptr) options.env = ours.env;
  // The default drops, in silence, every write after a damaged log record.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.db_write_buffer_size = ours.write_buffer_bytes;
  options.write_buffer_size = ours.write_buffer_bytes / 2;
  options.allow_concurrent_memtable_write = false;  // The store commits from one thread at a time.
  options.max_total_wal_size = uint64_t{512} << 20;
  options.wal_bytes_per_sync = uint64_t{4} << 20;  // So that the sync of a full log is short.
  options.allow_fallocate = false;  // It would claim 70 MB at each open's first write.
  options.level_compaction_dynamic_level_bytes = true;
  options.compression = rocksdb::kLZ4Compression;
  options.memtable_factory = NewWriteBufferFactory(options.write_buffer_size);
  options.max_open_files = 512;  // Half of a process's usual limit.
  options.max_file_opening_threads = 1;
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;

  // No prefix extractor: with one, a scan across ids can skip rows and still report success.
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = std::move(cache);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.checksum = rocksdb::kXXH3;  // Debian's build has no hardware CRC32.
  table.format_version = 5;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

// The latest of an engine's instances. Thread-safe.
class CurrentInstance {
 public:
  std::shared_ptr<Instance> get() const {
    const std::lock_guard lock(mutex_);
    return instance_;
  }

  void set(std::shared_ptr<Instance> instance) {
    const std::lock_guard lock(mutex_);
    instance_.swap(instance);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Instance> instance_;  // Guarded by mutex_.
};

class RocksBatch : public Batch {
 public:
  explicit RocksBatch(const CurrentInstance& current) : current_(current) {}

  void Put(const Space& space, std::string_view key, std::string_view value) override {
    Note(batch_.Put(instance().family(space), key, value));
  }

  void Delete(const Space& space, std::string_view key) override {
    Note(batch_.Delete(instance().family(space), key));
  }

  void DeleteRange(const Space& space, const KeyRange& range) override {
    Note(batch_.DeleteRange(instance().family(space), range.first, range.limit));
  }

  absl::Status Commit(Sync sync) override {
    rocksdb::WriteOptions options;
    options.sync = sync == Sync::kYes;
    absl::Status status = std::exchange(status_, absl::OkStatus());
    if (status.ok()) {
      status = instance().Change([&] { return instance().db().Write(options, &batch_); });
    }
    if (batch_.GetDataSize() > kLargestKeptBatch) batch_ = rocksdb::WriteBatch();
    batch_.Clear();
    instance_.reset();
    return status;
  }

 private:
  static constexpr size_t kLargestKeptBatch = size_t{1} << 20;

  const Instance& instance() {
    if (instance_ == nullptr) instance_ = current_.get();
    return *instance_;
  }

  void Note(const rocksdb::Status& status) {
    if (!status.ok()) status_.Update(ToStatus(status));
  }

  const CurrentInstance& current_;
  std::shared_ptr<const Instance> instance_;  // Null while the batch is empty.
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
  RocksEngine(Path folder, const RocksOptions& options)
      : folder_(std::move(folder)),
        cache_(rocksdb::NewLRUCache(options.cache_bytes)),
        options_(Tuned(options, cache_)) {}

  absl::Status Open() {
    if (!options_.create_if_missing && !Exists(folder_ / "CURRENT")) {
      return DataLoss((folder_ / "CURRENT").string(), " is missing");
    }
    absl::Status opened = OpenInstance(Instance::Mode::kWritable);
    if (absl::IsDataLoss(opened)) return Annotate(opened, "cannot open ", folder_.string());
    if (!absl::IsResourceExhausted(opened) || options_.create_if_missing) return opened;
    RETURN_IF_ERROR(OpenInstance(Instance::Mode::kReadOnly));
    current_.get()->fence().Close(rocksdb::Status::NoSpace(folder_.string()));
    return absl::OkStatus();
  }

  bool stopped() const override { return current_.get()->fence().closed(); }

  absl::Status Restart() override {
    const std::lock_guard lock(files_mutex_);
    // An open replays the write-ahead log before it writes, so ask the disk something quick first.
    const std::string probe = folder_ / "probe";
    const rocksdb::Status probed = rocksdb::WriteStringToFile(options_.env, std::string(4096, '\0'),
                                                              probe, /*should_sync=*/true);
    options_.env->DeleteFile(probe).PermitUncheckedError();
    RETURN_IF_ERROR(ToStatus(probed));

    std::shared_ptr<HeldFiles> held = held_.lock();
    if (held == nullptr) held_ = held = std::make_shared<HeldFiles>(options_.env->GetFileSystem());
    current_.get()->Retire(std::move(held));
    return OpenInstance(Instance::Mode::kWritable);
  }

  absl::StatusOr<const Space*> OpenSpace(std::string_view name) override {
    const std::lock_guard lock(files_mutex_);
    const auto found = std::ranges::find(spaces_, name, &RocksSpace::name);
    if (found != spaces_.end()) return &*found;
    if (spaces_.size() == Instance::kMostSpaces) {
      return ResourceExhausted("a database can have ", Instance::kMostSpaces - 2,
                               " tables at most");
    }
    const RocksSpace space = NextSpace(name);
    RETURN_IF_ERROR(current_.get()->Create(space));
    return &spaces_.emplace_back(space);
  }

  std::unique_ptr<const Snapshot> NewSnapshot() override {
    return NewRocksSnapshot(shared_from_this(), current_.get());
  }

  std::unique_ptr<Batch> NewBatch() override { return std::make_unique<RocksBatch>(current_); }

  std::unique_ptr<Run> NewRun(const Path& scratch) override {
    return std::make_unique<RocksRun>(options_, scratch);
  }

  absl::Status Ingest(std::span<const Ingestion> runs) override {
    const std::lock_guard lock(files_mutex_);
    const std::shared_ptr<const Instance> instance = current_.get();
    std::vector<rocksdb::IngestExternalFileArg> families;
    for (const auto [space, run] : runs) {
      for (const std::string& file : static_cast<RocksRun*>(run)->files()) {
        auto family = std::ranges::find(families, instance->family(*space),
                                        &rocksdb::IngestExternalFileArg::column_family);
        if (family == families.end()) {
          family = families.emplace(family);
          family->column_family = instance->family(*space);
          family->options.move_files = true;
          family->options.write_global_seqno = false;
        }
        family->external_files.push_back(file);
      }
    }
    // Ingested files bypass the log, and could otherwise outlive an earlier unsynced write.
    RETURN_IF_ERROR(instance->Change([&] { return instance->db().SyncWAL(); }));
    if (families.empty()) return absl::OkStatus();
    return instance->Change([&] {
      // RocksDB can look at its write buffer again before the flush that it waited for shows. It
      // then changes nothing, and asks for another try.
      constexpr int kMostTries = 100;
      rocksdb::Status status = instance->db().IngestExternalFiles(families);
      for (int tries = 1; status.IsTryAgain() && tries < kMostTries; ++tries) {
        status = instance->db().IngestExternalFiles(families);
      }
      return status;
    });
  }

  uint64_t Weigh(const Space& space, const KeyRange& range) override {
    const std::shared_ptr<const Instance> instance = current_.get();
    const rocksdb::Range bounds(range.first, range.limit);
    uint64_t bytes = 0;
    instance->db()
        .GetApproximateSizes({.include_memtables = true}, instance->family(space), &bounds, 1,
                             &bytes)
        .PermitUncheckedError();
    return bytes;
  }

  Usage usage() override {
    using Properties = rocksdb::DB::Properties;
    const std::shared_ptr<const Instance> instance = current_.get();
    const auto sum = [&](const std::string& property) {
      uint64_t value = 0;
      instance->db().GetAggregatedIntProperty(property, &value);
      return value;
    };
    return {.disk_bytes = sum(Properties::kTotalSstFilesSize),
            .buffer_bytes = sum(Properties::kSizeAllMemTables) + cache_->GetUsage(),
            .index_bytes = sum(Properties::kEstimateTableReadersMem)};
  }

  void ResizeCache(size_t bytes) override { cache_->SetCapacity(bytes); }
  void Tidy() override {
    const std::unique_lock lock(rewrite_mutex_, std::try_to_lock);
    if (lock.owns_lock()) current_.get()->MergeSmallFiles();
  }

  absl::Status Scrub(const Space& space, std::span<const KeyRange> ranges,
                     Deadline deadline) override {
    const std::lock_guard lock(rewrite_mutex_);
    return ScrubFiles(*current_.get(), space, ranges, deadline);
  }

  absl::Status Checkpoint(const Path& folder) override {
    RETURN_IF_ERROR(current_.get()->Flush());  // The long part, for which no load need wait.
    const std::lock_guard lock(files_mutex_);
    const std::shared_ptr<const Instance> instance = current_.get();
    return instance->Change([&] {
      rocksdb::Checkpoint* created = nullptr;
      rocksdb::Status status = rocksdb::Checkpoint::Create(&instance->db(), &created);
      if (!status.ok()) return status;
      return std::unique_ptr<rocksdb::Checkpoint>(created)->CreateCheckpoint(folder);
    });
  }

  absl::Status Verify() override { return ToStatus(current_.get()->db().VerifyChecksum()); }

 private:
  RocksSpace NextSpace(std::string_view name) const {
    RocksSpace space;
    space.name = name;
    space.index = spaces_.size();
    return space;
  }

  absl::Status OpenInstance(Instance::Mode mode) {
    std::vector<std::string> stored = {rocksdb::kDefaultColumnFamilyName};
    if (Exists(folder_ / "CURRENT")) {
      RETURN_IF_ERROR(ToStatus(rocksdb::DB::ListColumnFamilies(options_, folder_, &stored)));
    }
    std::vector<std::string> names(spaces_.size());
    std::ranges::transform(spaces_, names.begin(), &RocksSpace::name);
    for (const std::string& name : stored) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    auto instance = std::make_shared<Instance>(options_, held_);
    RETURN_IF_ERROR(instance->Open(folder_, names, mode));
    while (spaces_.size() < names.size()) spaces_.push_back(NextSpace(names[spaces_.size()]));
    current_.set(std::move(instance));
    return absl::OkStatus();
  }

  const Path folder_;
  const std::shared_ptr<rocksdb::Cache> cache_;
  const rocksdb::Options options_;
  // Held by whatever changes the set of files other than by flushes and compactions. A checkpoint
  // lists the files first and the write-ahead log after, and would miss an ingestion between them.
  std::mutex files_mutex_;
  std::deque<RocksSpace> spaces_;  // Guarded by files_mutex_.
  std::weak_ptr<HeldFiles> held_;  // Guarded by files_mutex_.
  std::mutex rewrite_mutex_;       // One compaction of our own at a time.
  CurrentInstance current_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Engine>> OpenRocksEngine(const Path& folder,
                                                        const RocksOptions& options) {
  auto engine = std::make_shared<RocksEngine>(folder, options);
  RETURN_IF_ERROR(engine->Open());
  return engine;
}

}  // namespace rowloom::kv
