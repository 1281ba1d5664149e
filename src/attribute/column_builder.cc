#include "attribute/column_builder.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "attribute/block.h"
#include "attribute/key.h"
#include "bitmap/kernels.h"
#include "rule/constant.h"

namespace rowloom::attribute {
namespace {

// A value gets a bitmap once it has this many rows for each chunk of the block.
constexpr size_t kFrequentRowsPerChunk = 64;
// With fewer values or rows than these, postings are as quick as slices for any range.
constexpr size_t kMinRanksToSlice = 8;
constexpr size_t kMinRowsToSlice = 1024;
constexpr size_t kMaxBuckets = (1 << bitmap::kMaxSliceWidth) - 1;

// The rows of each rank, end to end.
struct Postings {
  std::vector<uint32_t> rows;
  std::vector<uint32_t> ends;  // 0, then one for each rank.

  uint32_t ranks() const { return static_cast<uint32_t>(ends.size() - 1); }
  std::span<uint32_t> of(uint32_t rank) {
    return std::span(rows).subspan(ends[rank], ends[rank + 1] - ends[rank]);
  }
};

// Rows come in a few ascending runs: those of each merged block, and the new ones.
std::span<uint32_t> SortDistinct(std::span<uint32_t> rows) {
  constexpr int kMaxRuns = 8;
  auto sorted = std::is_sorted_until(rows.begin(), rows.end());
  for (int runs = 1; sorted != rows.end(); ++runs) {
    if (runs == kMaxRuns) std::sort(sorted, rows.end());
    const auto run_end = std::is_sorted_until(sorted, rows.end());
    std::vector<uint32_t> merged(run_end - rows.begin());
    std::merge(rows.begin(), sorted, sorted, run_end, merged.begin());
    sorted = std::ranges::copy(merged, rows.begin()).out;
  }
  return {rows.begin(), std::unique(rows.begin(), rows.end())};
}

// Cuts the ranks into buckets: one for each if they are few, and otherwise by their rows.
std::vector<uint32_t> BucketStarts(const Postings& postings) {
  std::vector<uint32_t> starts;
  for (uint32_t rank = 0; rank < postings.ranks();) {
    const size_t buckets_left = kMaxBuckets - starts.size();
    starts.push_back(rank);
    const size_t share = (postings.rows.size() - postings.ends[rank]) / buckets_left;
    const size_t full = postings.ends[rank] + share;
    ++rank;
    while (postings.ranks() - rank >= buckets_left && postings.ends[rank + 1] <= full) ++rank;
  }
  starts.push_back(postings.ranks());
  return starts;
}

class ColumnWriter {
 public:
  ColumnWriter(uint32_t rows, uint64_t block_start, CheckedFileWriter& out, ColumnHeader& header)
      : rows_(rows), block_start_(block_start), out_(out), header_(header) {}

  void WritePresent(const bitmap::Bitset& present) {
    header_.present = WriteBitmap(present.ToVector());
  }

  void WriteKeys(const KeySet& keys, std::span<const uint32_t> codes, bool is_text) {
    std::string bytes;
    std::vector<uint64_t> ends = {0};
    for (const uint32_t code : codes) {
      bytes.append(keys.key(code));
      if (is_text) ends.push_back(bytes.size());
    }
    header_.keys = WriteArray<char>(bytes);
    if (is_text) header_.key_ends = WriteArray<uint64_t>(ends);
  }

  void WriteSlices(const Postings& postings) {
    const std::vector<uint32_t> starts = BucketStarts(postings);
    const size_t buckets = starts.size() - 1;
    const size_t width = Column::SliceWidth(buckets);
    std::vector<uint64_t> slices(Column::SliceWords(buckets, rows_));
    std::vector<uint8_t> codes(slices.size() / width * 64);
    for (size_t bucket = 0; bucket < buckets; ++bucket) {
      for (size_t i = postings.ends[starts[bucket]]; i < postings.ends[starts[bucket + 1]]; ++i) {
        codes[postings.rows[i]] = static_cast<uint8_t>(bucket + 1);
      }
    }
    bitmap::SliceCodes(codes, width, slices.data());
    header_.bucket_starts = WriteArray<uint32_t>(starts);
    out_.Align(64);
    header_.slices = WriteArray<uint64_t>(slices);
  }

  void WritePostings(Postings postings) {
    std::vector<FrequentValue> frequent;
    std::vector<uint32_t> rare_rows;
    std::vector<uint32_t> rare_ends = {0};
    for (uint32_t rank = 0; rank < postings.ranks(); ++rank) {
      const std::span<uint32_t> rows = postings.of(rank);
      if (rows.size() >= kFrequentRowsPerChunk * bitmap::ChunksFor(rows_)) {
        frequent.push_back({rank, WriteBitmap(SortDistinct(rows))});
      } else {
        rare_rows.insert(rare_rows.end(), rows.begin(), rows.end());
      }
      rare_ends.push_back(static_cast<uint32_t>(rare_rows.size()));
    }
    header_.frequent = WriteArray<FrequentValue>(frequent);
    header_.rare_rows = WriteArray<uint32_t>(rare_rows);
    header_.rare_ends = WriteArray<uint32_t>(rare_ends);
  }

 private:
  Section Since(uint64_t offset) const { return {offset - block_start_, out_.size() - offset}; }

  Section WriteBitmap(std::span<const uint32_t> rows) {
    return Since(bitmap::Roaring::Write(rows, out_));
  }

  template <typename T>
  Section WriteArray(std::span<const T> items) {
    out_.Align(alignof(T));
    const uint64_t offset = out_.size();
    out_.Append(AsBytes(items));
    return Since(offset);
  }

  uint32_t rows_;
  uint64_t block_start_;
  CheckedFileWriter& out_;
  ColumnHeader& header_;
};

}  // namespace

void ColumnBuilder::Add(uint32_t row, std::span<const Value> values) {
  NumberKey buffer;
  for (const Value& value : values) {
    if (rule::IsNan(value)) continue;
    const std::string_view key = KeyOf(value, buffer);
    if (keys_.is_large()) {
      waiting_.push_back({row, waiting_keys_.append(key).size()});
      if (waiting_.size() == KeySet::kPrefetched) AddWaiting();
    } else {
      entries_.push_back({row, keys_.CodeOf(key)});
    }
  }
}

void ColumnBuilder::AddWaiting() {
  std::array<std::string_view, KeySet::kPrefetched> keys;
  for (size_t i = 0, start = 0; i < waiting_.size(); start = waiting_[i++].key_end) {
    keys[i] = std::string_view(waiting_keys_).substr(start, waiting_[i].key_end - start);
  }
  if (waiting_.size() == keys.size()) keys_.Prefetch(keys);
  for (size_t i = 0; i < waiting_.size(); ++i) {
    entries_.push_back({waiting_[i].row, keys_.CodeOf(keys[i])});
  }
  waiting_.clear();
  waiting_keys_.clear();
}

void ColumnBuilder::AddColumn(const Column& column, std::span<const uint32_t> new_rows) {
  for (uint32_t rank = 0; rank < column.ranks(); ++rank) {
    // A value whose rows are all dropped gets no code, and so leaves the column.
    std::optional<uint32_t> code;
    const auto add = [&](uint32_t row) {
      if (new_rows[row] == BlockBuilder::kDrop) return;
      if (!code) code = keys_.CodeOf(column.key(rank));
      entries_.push_back({new_rows[row], *code});
    };
    std::ranges::for_each(column.rare_rows({rank, rank + 1}), add);
    for (const bitmap::Roaring& rows : column.bitmaps({rank, rank + 1})) {
      rows.ToBitset(new_rows.size()).ForEach(add);
    }
  }
}

void ColumnBuilder::Renumber(absl::FunctionRef<uint32_t(uint32_t)> new_row) {
  AddWaiting();
  for (Entry& entry : entries_) entry.row = new_row(entry.row);
}

absl::StatusOr<ColumnHeader> ColumnBuilder::Write(uint32_t rows, uint64_t block_start,
                                                  CheckedFileWriter& out) && {
  AddWaiting();
  if (entries_.size() >= UINT32_MAX) {
    return ResourceExhausted("field ", Quoted(field_->name), " has over 4 billion values in all");
  }
  const KeySet keys = std::move(keys_);
  const std::vector<uint32_t> codes = keys.SortedCodes();

  // A counting sort by rank. `cursors` first counts each code's rows, then says where they go.
  bitmap::Bitset present(rows);
  std::vector<uint32_t> cursors(keys.size());
  for (const Entry& entry : entries_) {
    if (entry.row >= rows) return Internal("row ", entry.row, " is past the end of its block");
    present.Set(entry.row);
    ++cursors[entry.code];
  }
  Postings postings{.rows = std::vector<uint32_t>(entries_.size()), .ends = {0}};
  for (const uint32_t code : codes) {
    const uint32_t start = postings.ends.back();
    postings.ends.push_back(start + std::exchange(cursors[code], start));
  }
  for (const Entry& entry : std::exchange(entries_, {})) {
    postings.rows[cursors[entry.code]++] = entry.row;
  }

  ColumnHeader header{.field_number = static_cast<uint32_t>(field_->number),
                      .field_kind = static_cast<uint16_t>(field_->kind),
                      .repeated = field_->repeated};
  ColumnWriter writer(rows, block_start, out, header);
  writer.WritePresent(present);
  writer.WriteKeys(keys, codes, IsText(field_->kind));
  // Slices take room for every row, so a field that few rows have goes without.
  if (!field_->repeated && postings.ranks() >= kMinRanksToSlice &&
      postings.rows.size() >= std::max<size_t>(kMinRowsToSlice, rows / 32)) {
    writer.WriteSlices(postings);
  }
  writer.WritePostings(std::move(postings));
  return header;
}

}  // namespace rowloom::attribute
