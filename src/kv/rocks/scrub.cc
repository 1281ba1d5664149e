#include "kv/rocks/scrub.h"

#include <algorithm>
#include <string>
#include <thread>
#include <vector>

namespace rowloom::kv {
namespace {

// RocksDB announces neither the end of a snapshot nor that of an iterator.
absl::Status PollUntil(Deadline deadline, absl::FunctionRef<bool()> done) {
  while (!done()) {
    if (std::chrono::steady_clock::now() >= deadline) {
      return DeadlineExceeded("an older snapshot, scan or backup still holds the old bytes");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return absl::OkStatus();
}

uint64_t SnapshotProperty(rocksdb::DB& db, const std::string& name) {
  uint64_t value = 0;
  db.GetIntProperty(name, &value);
  return value;
}

}  // namespace

absl::Status ScrubFiles(const Instance& instance, const Space& space,
                        std::span<const KeyRange> ranges, Deadline deadline) {
  using Properties = rocksdb::DB::Properties;
  RETURN_IF_ERROR(instance.Flush());
  rocksdb::DB& db = instance.db();
  const uint64_t now = db.GetLatestSequenceNumber();
  RETURN_IF_ERROR(PollUntil(deadline, [&] {
    return SnapshotProperty(db, Properties::kOldestSnapshotSequence) >= now ||
           SnapshotProperty(db, Properties::kNumSnapshots) == 0;
  }));

  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = true;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
  for (const KeyRange& range : ranges) {
    const rocksdb::Slice first = range.first;
    const rocksdb::Slice limit = range.limit;
    RETURN_IF_ERROR(instance.Change(
        [&] { return db.CompactRange(options, instance.family(space), &first, &limit); }));
  }

  // A file that was replaced stays on disk for as long as a cursor reads it.
  const Path folder = db.GetName();
  ASSIGN_OR_RETURN(std::vector<std::string> suspects, ListFolder(folder));
  return PollUntil(deadline, [&] {
    std::vector<rocksdb::LiveFileMetaData> live;
    db.GetLiveFilesMetaData(&live);
    std::erase_if(suspects, [&](const std::string& name) {
      return !name.ends_with(".sst") || !Exists(folder / name) ||
             std::ranges::count(live, name, &rocksdb::LiveFileMetaData::relative_filename) > 0;
    });
    return suspects.empty();
  });
}

}  // namespace rowloom::kv
