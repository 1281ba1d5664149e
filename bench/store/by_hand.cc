// The same table as a careful team would write it on RocksDB's TransactionDB, with an outbox.

#include <google/protobuf/util/json_util.h>
#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/transaction_db.h>

#include <atomic>
#include <stdexcept>

#include "base/bytes.h"
#include "store/contender.h"

namespace rowloom::store_bench {
namespace {

void Require(const rocksdb::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

std::string Key(uint64_t id, std::string_view column = "") {
  std::string key;
  AppendBigEndian64(key, id);
  return key.append(":").append(column);
}

// A quarter of the memory for write buffers and the rest for blocks, with Rowloom's compression and
// checksum. Filters on both the id and the whole key, and a hash index in each block.
rocksdb::Options Tuned(size_t memory_bytes) {
  rocksdb::Options options;
  options.create_if_missing = options.create_missing_column_families = true;
  options.db_write_buffer_size = memory_bytes / 4;
  options.write_buffer_size = memory_bytes / 8;
  options.level_compaction_dynamic_level_bytes = true;
  options.compression = rocksdb::kLZ4Compression;
  options.prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(sizeof(RowId)));
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(memory_bytes / 4 * 3);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  table.checksum = rocksdb::kXXH3;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

// Merges the cells of the row under the iterator into `row`, and moves past them.
void MergeRow(rocksdb::Iterator& cells, Video& cell, Video& row) {
  const uint64_t id = LoadBigEndian64(cells.key().data());
  row.Clear();
  row.set_id(static_cast<RowId>(id));
  for (; cells.Valid() && LoadBigEndian64(cells.key().data()) == id; cells.Next()) {
    cell.ParseFromArray(cells.value().data(), static_cast<int>(cells.value().size()));
    row.MergeFrom(cell);
  }
}

class OnTransactionDb : public ByHand {
 public:
  explicit OnTransactionDb(const Setup& setup) : rows_(setup.rows) {
    const rocksdb::Options options = Tuned(setup.memory_bytes);
    rocksdb::ColumnFamilyOptions outbox = options;
    outbox.prefix_extractor = nullptr;
    outbox.memtable_prefix_bloom_size_ratio = 0;
    rocksdb::TransactionDBOptions locks;
    locks.transaction_lock_timeout = -1;
    rocksdb::TransactionDB* db = nullptr;
    Require(rocksdb::TransactionDB::Open(
        options, locks, setup.folder / "by-hand",
        {{rocksdb::kDefaultColumnFamilyName, options}, {"outbox", outbox}}, &families_, &db));
    db_.reset(db);
    next_event_ = db_->GetLatestSequenceNumber();
    write_.sync = setup.durability == Durability::kSynced;
  }

  ~OnTransactionDb() override {
    db_->Flush({}, families_).PermitUncheckedError();
    for (auto* family : families_) db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }

  void Insert(RowId first, std::span<const Cells> rows) override {
    rocksdb::WriteBatch batch;
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < kColumns.size(); ++i) {
        Require(batch.Put(Key(first + row, kColumns[i]), rows[row][i].SerializeAsString()));
      }
    }
    Require(db_->GetBaseDB()->Write(write_, &batch));
  }

  Job NewUpdater() override {
    std::shared_ptr<rocksdb::Transaction> transaction(db_->BeginTransaction(write_));
    return [this, transaction, stats = Video(),
            value = std::string()](std::span<const RowId> ids) mutable {
      db_->BeginTransaction(write_, {}, transaction.get());
      for (const RowId id : ids) {
        const std::string key = Key(id, "stats");
        Require(transaction->GetForUpdate({}, families_[0], key, &value));
        stats.ParseFromString(value);
        stats.set_plays(stats.plays() + 1);
        stats.SerializeToString(&value);
        Require(transaction->Put(families_[0], key, value, /*assume_tracked=*/true));
        Require(transaction->PutUntracked(families_[1], Key(next_event_++), key));
      }
      Require(transaction->Commit());
      return ids.size();
    };
  }

  Job NewReader() override {
    return [this, cell = Video(), row = Video()](std::span<const RowId> ids) mutable {
      rocksdb::ReadOptions options;
      options.prefix_same_as_start = true;
      const std::unique_ptr<rocksdb::Iterator> cells(db_->NewIterator(options, families_[0]));
      std::vector<Video> many(ids.size() == 1 ? 0 : ids.size());
      uint64_t digest = 0;
      for (size_t i = 0; i < ids.size(); ++i) {
        Video& into = many.empty() ? row : many[i];
        cells->Seek(Key(ids[i]));
        if (cells->Valid()) MergeRow(*cells, cell, into);
        Require(cells->status());
        digest += Digest(into);
      }
      return digest;
    };
  }

  void ScanOneRow() override {
    Scan(1, [](rocksdb::Iterator& /*cells*/) { return 0; });
  }

  uint64_t Export(ExportForm form, int threads) override {
    return Scan(threads, [&](rocksdb::Iterator& cells) {
      Video cell;
      Video row;
      std::string out;
      uint64_t rows = 0;
      for (; cells.Valid(); ++rows) {
        MergeRow(cells, cell, row);
        out.clear();
        if (form == ExportForm::kBytes) row.SerializeToString(&out);
        if (form == ExportForm::kJson &&
            !google::protobuf::util::MessageToJsonString(row, &out).ok()) {
          break;
        }
      }
      return rows;
    });
  }

  uint64_t BareScan(int threads) override {
    const uint64_t cells_seen = Scan(threads, [](rocksdb::Iterator& cells) {
      uint64_t seen = 0;
      for (; cells.Valid(); cells.Next()) seen += cells.key().size() + cells.value().size() > 0;
      return seen;
    });
    return cells_seen / kColumns.size();
  }

 private:
  uint64_t Scan(int threads, const std::function<uint64_t(rocksdb::Iterator&)>& walk) {
    return SumOverThreads(threads, [&](int part) {
      const std::string limit = Key(rows_ * (part + 1) / threads);
      const rocksdb::Slice bound = limit;
      rocksdb::ReadOptions options;
      options.total_order_seek = true;
      options.fill_cache = false;
      options.iterate_upper_bound = &bound;
      const std::unique_ptr<rocksdb::Iterator> cells(db_->NewIterator(options, families_[0]));
      cells->Seek(Key(rows_ * part / threads));
      const uint64_t result = walk(*cells);
      Require(cells->status());
      return result;
    });
  }

  const RowId rows_;
  std::unique_ptr<rocksdb::TransactionDB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
  rocksdb::WriteOptions write_;
  std::atomic<uint64_t> next_event_ = 0;
};

}  // namespace

std::unique_ptr<ByHand> OpenByHand(const Setup& setup) {
  return std::make_unique<OnTransactionDb>(setup);
}

}  // namespace rowloom::store_bench
