#include "base/external_sorter.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "base/bytes.h"
#include "base/status.h"

namespace rowloom {
namespace {

constexpr size_t kArenaBlockSize = size_t{1} << 20;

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
  const Record& record() const { return record_; }

  absl::Status Next() {
    ASSIGN_OR_RETURN(const std::string_view bytes, run_->Read(offset_, sizeof(RunHeader)));
    const auto header = LoadFixed<RunHeader>(bytes.data());
    record_.key = header.key;
    ASSIGN_OR_RETURN(record_.value, run_->Read(offset_ + sizeof(RunHeader), header.size));
    offset_ += sizeof(RunHeader) + header.size;
    return absl::OkStatus();
  }

 private:
  const CheckedFile* run_;
  uint64_t offset_ = 0;
  Record record_{};
};

ExternalSorter::ExternalSorter(Path folder, size_t memory_budget)
    : folder_(std::move(folder)), memory_budget_(memory_budget) {}

absl::Status ExternalSorter::Add(uint64_t key, std::string_view value) {
  if (arena_.empty() || arena_.back().capacity() - arena_.back().size() < value.size()) {
    arena_.emplace_back().reserve(std::max(kArenaBlockSize, value.size()));
  }
  std::string& block = arena_.back();
  const size_t start = block.size();
  records_.push_back({key, std::string_view(block.append(value)).substr(start)});
  memory_used_ += value.size() + 2 * sizeof(Record);  // Sorting needs a second copy of records_.
  return memory_used_ < memory_budget_ ? absl::OkStatus() : Spill();
}

void ExternalSorter::SortMemory() {
  if (!std::ranges::is_sorted(records_, {}, &Record::key)) {
    std::stable_sort(records_.begin(), records_.end(),
                     [](const Record& a, const Record& b) { return a.key < b.key; });
  }
}

absl::Status ExternalSorter::Spill() {
  SortMemory();
  CheckedFileWriter writer(folder_ / Concat("run-", runs_.size()), kSortRunFormat);
  for (const Record& record : records_) {
    const RunHeader header{record.key, record.value.size()};
    writer.Append(AsBytes(std::span(&header, 1)));
    writer.Append(record.value);
  }
  ASSIGN_OR_RETURN(runs_.emplace_back(), writer.Finish(CheckedFileWriter::Lifetime::kScratch));
  records_.clear();
  arena_.clear();
  memory_used_ = 0;
  return absl::OkStatus();
}

absl::Status ExternalSorter::Drain(Visitor visit) {
  if (!runs_.empty()) {
    if (!records_.empty()) RETURN_IF_ERROR(Spill());
    return MergeRuns(visit);
  }
  SortMemory();
  for (const Record& record : records_) RETURN_IF_ERROR(visit(record.key, record.value));
  return absl::OkStatus();
}

absl::Status ExternalSorter::MergeRuns(Visitor visit) {
  std::vector<RunReader> readers(runs_.begin(), runs_.end());
  using Head = std::pair<uint64_t, size_t>;  // The key, then the run, so equal keys keep order.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto advance = [&](size_t run) {
    if (readers[run].exhausted()) return absl::OkStatus();
    RETURN_IF_ERROR(readers[run].Next());
    heads.emplace(readers[run].record().key, run);
    return absl::OkStatus();
  };

  for (size_t run = 0; run < readers.size(); ++run) RETURN_IF_ERROR(advance(run));
  while (!heads.empty()) {
    const auto [key, run] = heads.top();
    heads.pop();
    RETURN_IF_ERROR(visit(key, readers[run].record().value));
    RETURN_IF_ERROR(advance(run));
  }
  return absl::OkStatus();
}

}  // namespace rowloom
