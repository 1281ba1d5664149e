#include <algorithm>
#include <utility>

#include "absl/container/fixed_array.h"
#include "kv/rocks/instance.h"

namespace rowloom::kv {
namespace {

class RocksCursor : public Cursor {
 public:
  RocksCursor(const Instance& instance, rocksdb::ReadOptions options, const Space& space,
              KeyRange range)
      : range_(std::move(range)), first_(range_.first), limit_(range_.limit) {
    options.iterate_lower_bound = &first_;
    if (!limit_.empty()) options.iterate_upper_bound = &limit_;
    options.fill_cache = false;  // A scan must not push out the rows that requests read.
    rocksdb::ColumnFamilyHandle* family = instance.family(space);
    iterator_.reset(family == nullptr ? rocksdb::NewEmptyIterator()
                                      : instance.db().NewIterator(options, family));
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
  RocksSnapshot(std::shared_ptr<Engine> engine, std::shared_ptr<const Instance> instance)
      : engine_(std::move(engine)), instance_(std::move(instance)), db_(instance_->db()) {
    options_.snapshot = db_.GetSnapshot();
  }
  ~RocksSnapshot() override { db_.ReleaseSnapshot(options_.snapshot); }

  absl::Status Get(const Space& space, std::span<const std::string_view> keys,
                   Visitor visit) const override {
    rocksdb::ColumnFamilyHandle* family = instance_->family(space);
    if (family == nullptr) return absl::OkStatus();
    constexpr size_t kOnStack = 8;
    absl::FixedArray<rocksdb::Slice, kOnStack> slices(keys.begin(), keys.end());
    absl::FixedArray<rocksdb::PinnableSlice, kOnStack> values(keys.size());
    absl::FixedArray<rocksdb::Status, kOnStack> statuses(keys.size());
    if (keys.size() == 1) {
      statuses[0] = db_.Get(options_, family, slices[0], values.data());
    } else if (!keys.empty()) {
      db_.MultiGet(options_, family, keys.size(), slices.data(), values.data(), statuses.data());
    }
    for (size_t i = 0; i < keys.size(); ++i) {
      if (statuses[i].IsNotFound()) continue;
      RETURN_IF_ERROR(ToStatus(statuses[i]));
      RETURN_IF_ERROR(visit(i, values[i].ToStringView()));
    }
    return absl::OkStatus();
  }

  std::unique_ptr<Cursor> Scan(const Space& space, KeyRange range) const override {
    auto cursor = std::make_unique<RocksCursor>(*instance_, options_, space, std::move(range));
    cursor->Seek("");
    return cursor;
  }

  absl::StatusOr<std::optional<std::string>> LastKey(const Space& space,
                                                     KeyRange range) const override {
    RocksCursor cursor(*instance_, options_, space, std::move(range));
    cursor.SeekToLast();
    RETURN_IF_ERROR(cursor.status());
    return cursor.valid() ? std::optional(std::string(cursor.key())) : std::nullopt;
  }

 private:
  const std::shared_ptr<Engine> engine_;
  const std::shared_ptr<const Instance> instance_;
  rocksdb::DB& db_;
  rocksdb::ReadOptions options_;
};

}  // namespace

std::unique_ptr<const Snapshot> NewRocksSnapshot(std::shared_ptr<Engine> engine,
                                                 std::shared_ptr<const Instance> instance) {
  return std::make_unique<RocksSnapshot>(std::move(engine), std::move(instance));
}

}  // namespace rowloom::kv
