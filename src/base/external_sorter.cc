#include "base/external_sorter.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "base/bytes.h"
#include "base/status.h"

namespace rowloom {
namespace {

constexpr size_t kArenaBlockSize = size_t{1} << 20;
constexpr uint64_t kReleaseStep = uint64_t{1} << 20;  // A multiple of any page size.

// A run is a sequence of: RunHeader | value.
struct RunHeader {
  uint64_t key;
  uint64_t size;
};

}  // namespace

class ExternalSorter::RunReader {
 public:
  explicit RunReader(const CheckedFile& run) : run_(&run) {}

  bool exhausted() const { return offset_ == run_->size(); }
  uint64_t key() const { return key_; }
  std::string_view value() const { return value_; }

  absl::Status Next() {
    ASSIGN_OR_RETURN(const std::string_view bytes, run_->Read(offset_, sizeof(RunHeader)));
    const auto header = LoadFixed<RunHeader>(bytes.data());
    if (offset_ - released_ >= 2 * kReleaseStep) ReleaseReadPages(bytes.data() - offset_);
    key_ = header.key;
    ASSIGN_OR_RETURN(value_, run_->Read(offset_ + sizeof(RunHeader), header.size));
    offset_ += sizeof(RunHeader) + header.size;
    return absl::OkStatus();
  }

 private:
  // Keeps the runs from adding up in the process's resident memory. They are mapped files, so a
  // value that is used again is read again.
  void ReleaseReadPages(const char* mapping) {
    const uint64_t end = (offset_ / kReleaseStep - 1) * kReleaseStep;
    madvise(const_cast<char*>(mapping) + released_, end - released_, MADV_DONTNEED);
    released_ = end;
  }

  const CheckedFile* run_;
  uint64_t offset_ = 0;
  uint64_t released_ = 0;
  uint64_t key_ = 0;
  std::string_view value_;
};

std::string_view ExternalSorter::Entry::value() const {
  return {sized_value + sizeof(size_t), LoadFixed<size_t>(sized_value)};
}

ExternalSorter::ExternalSorter(Path folder, size_t memory_budget)
    : folder_(std::move(folder)), memory_budget_(memory_budget) {}

absl::Status ExternalSorter::Add(uint64_t key, std::string_view value) {
  const size_t size = value.size();
  const size_t footprint = sizeof(size) + size;
  if (room_.size() < footprint) {
    const size_t block_size = std::max(footprint, kArenaBlockSize);
    memory_used_ += room_.size();
    room_ = {arena_.emplace_back(std::make_unique_for_overwrite<char[]>(block_size)).get(),
             block_size};
  }
  std::memcpy(room_.data(), &size, sizeof(size));
  value.copy(room_.data() + sizeof(size), size);
  entries_.push_back({key, room_.data()});
  room_ = room_.subspan(footprint);
  memory_used_ += footprint + 2 * sizeof(Entry);  // Sorting needs a second copy of the entries.
  return memory_used_ < memory_budget_ ? absl::OkStatus() : Spill();
}

// A stable radix sort, from the highest bit in which the keys differ.
void ExternalSorter::Sort(std::span<Entry> entries, std::span<Entry> spare) {
  constexpr size_t kMostToInsert = 24;
  constexpr int kMaxDigitBits = 11;
  if (entries.size() <= kMostToInsert) {
    for (size_t i = 1; i < entries.size(); ++i) {
      const Entry entry = entries[i];
      size_t at = i;
      for (; at > 0 && entries[at - 1].key > entry.key; --at) entries[at] = entries[at - 1];
      entries[at] = entry;
    }
    return;
  }
  uint64_t differing = 0;
  for (const Entry& entry : entries) differing |= entry.key ^ entries.front().key;
  if (differing == 0) return;
  const int bits = std::min<int>(kMaxDigitBits, std::bit_width(entries.size()));
  const int shift = std::max<int>(std::bit_width(differing), bits) - bits;
  std::vector<size_t> ends(size_t{1} << bits);
  const auto digit = [&](const Entry& entry) { return (entry.key >> shift) & (ends.size() - 1); };

  for (const Entry& entry : entries) ++ends[digit(entry)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), size_t{0});
  for (const Entry& entry : entries) spare[ends[digit(entry)]++] = entry;
  std::ranges::copy(spare.first(entries.size()), entries.begin());
  size_t start = 0;
  for (const size_t end : ends) {
    if (end - start > 1) Sort(entries.subspan(start, end - start), spare);
    start = end;
  }
}

absl::Status ExternalSorter::DrainMemory(Visitor visit) {
  if (!std::ranges::is_sorted(entries_, {}, &Entry::key)) {
    const auto spare = std::make_unique_for_overwrite<Entry[]>(entries_.size());
    Sort(entries_, {spare.get(), entries_.size()});
  }
  constexpr size_t kLookAhead = 16;
  constexpr size_t kCacheLine = 64;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (i + kLookAhead < entries_.size()) {
      const char* coming = entries_[i + kLookAhead].sized_value;
      __builtin_prefetch(coming);
      __builtin_prefetch(coming + kCacheLine);
    }
    RETURN_IF_ERROR(visit(entries_[i].key, entries_[i].value()));
  }
  return absl::OkStatus();
}

absl::Status ExternalSorter::Spill() {
  CheckedFileWriter writer(folder_ / Concat("run-", runs_.size()), kSortRunFormat);
  RETURN_IF_ERROR(DrainMemory([&](uint64_t key, std::string_view value) {
    const RunHeader header{key, value.size()};
    writer.Append(AsBytes(std::span(&header, 1)));
    writer.Append(value);
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(runs_.emplace_back(), writer.Finish(CheckedFileWriter::Lifetime::kScratch));
  entries_.clear();
  arena_.clear();
  room_ = {};
  memory_used_ = 0;
  return absl::OkStatus();
}

absl::Status ExternalSorter::Drain(Visitor visit) {
  if (runs_.empty()) return DrainMemory(visit);
  if (!entries_.empty()) RETURN_IF_ERROR(Spill());
  entries_.shrink_to_fit();
  return MergeRuns(visit);
}

absl::Status ExternalSorter::MergeRuns(Visitor visit) {
  std::vector<RunReader> readers(runs_.begin(), runs_.end());
  using Head = std::pair<uint64_t, size_t>;  // The key, then the run, so equal keys keep order.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (size_t run = 0; run < readers.size(); ++run) {
    RETURN_IF_ERROR(readers[run].Next());
    heads.emplace(readers[run].key(), run);
  }
  while (!heads.empty()) {
    const size_t run = heads.top().second;
    heads.pop();
    // A run stays out of the heap while it leads, which in sorted input is to its end.
    for (RunReader& reader = readers[run];;) {
      RETURN_IF_ERROR(visit(reader.key(), reader.value()));
      if (reader.exhausted()) break;
      RETURN_IF_ERROR(reader.Next());
      if (const Head head(reader.key(), run); !heads.empty() && heads.top() < head) {
        heads.push(head);
        break;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom
