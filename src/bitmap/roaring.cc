#include "bitmap/roaring.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/bytes.h"
#include "bitmap/kernels.h"

namespace rowloom::bitmap {
namespace {

using Kind = Container::Kind;

constexpr uint32_t kCookie = 12346;
constexpr uint16_t kCookieWithRuns = 12347;
constexpr size_t kMaxArraySize = 4096;
constexpr size_t kBitsetBytes = 8 * kChunkWords;

struct Description {
  uint16_t chunk;
  uint16_t cardinality_less_one;
};

struct Run {
  uint16_t first;
  uint16_t length_less_one;

  size_t last() const { return size_t{first} + length_less_one; }
};

bool HasOffsets(bool has_runs, size_t containers) { return !has_runs || containers >= 4; }

template <typename T>
T At(std::string_view array, size_t i) {
  return LoadFixed<T>(array.data() + i * sizeof(T));
}

// The last of a non-empty array's items that starts with `low` or less, or else its first.
template <typename T>
T Floor(std::string_view array, uint16_t low) {
  size_t at = 0;
  for (size_t size = array.size() / sizeof(T); size > 1; size -= size / 2) {
    at += LoadFixed<uint16_t>(array.data() + (at + size / 2) * sizeof(T)) <= low ? size / 2 : 0;
  }
  return At<T>(array, at);
}

void SetRun(Run run, uint64_t* chunk) {
  const uint64_t head = ~LowBits(run.first % 64);
  const uint64_t tail = ~uint64_t{0} >> (63 - run.last() % 64);
  uint64_t* first = chunk + run.first / 64;
  uint64_t* last = chunk + run.last() / 64;
  if (first == last) {
    *first |= head & tail;
    return;
  }
  *first |= head;
  std::fill(first + 1, last, ~uint64_t{0});
  *last |= tail;
}

std::optional<Container> ConsumeContainer(std::string_view& in, bool is_runs, size_t cardinality) {
  uint16_t runs = 0;
  if (is_runs && !ConsumeFixed(in, runs)) return std::nullopt;
  const Kind kind = is_runs                       ? Kind::kRuns
                    : cardinality > kMaxArraySize ? Kind::kBitset
                                                  : Kind::kArray;
  const size_t size = is_runs ? runs * sizeof(Run) : std::min(2 * cardinality, kBitsetBytes);
  std::string_view bytes;
  if (!ConsumeBytes(in, size, bytes)) return std::nullopt;
  for (size_t i = 0; i < runs; ++i) {
    if (At<Run>(bytes, i).last() >= kChunkBits) return std::nullopt;
  }
  return Container{.data = bytes.data(), .size = static_cast<uint32_t>(size), .kind = kind};
}

// Appends the values of one chunk, and returns whether it chose runs.
bool AppendContainer(std::span<const uint32_t> values, std::string& out) {
  uint32_t runs = 1;
  for (size_t i = 1; i < values.size(); ++i) runs += values[i] != values[i - 1] + 1 ? 1 : 0;
  // Runs are the slowest kind to read, so they must save much more than a little.
  if (8 * runs * sizeof(Run) <= std::min(2 * values.size(), kBitsetBytes)) {
    AppendFixed(out, static_cast<uint16_t>(runs));
    for (size_t start = 0, end = 1; start < values.size(); start = end++) {
      while (end < values.size() && values[end] == values[end - 1] + 1) ++end;
      AppendFixed(
          out, Run{static_cast<uint16_t>(values[start]), static_cast<uint16_t>(end - start - 1)});
    }
    return true;
  }
  if (values.size() <= kMaxArraySize) {
    const std::vector<uint16_t> lows(values.begin(), values.end());
    out.append(AsBytes(std::span(lows)));
  } else {
    std::array<uint64_t, kChunkWords> words{};
    for (const uint32_t value : values)
      words[value / 64 % kChunkWords] |= uint64_t{1} << value % 64;
    AppendFixed(out, words);
  }
  return false;
}

}  // namespace

bool Container::Search(uint16_t low) const {
  if (empty()) return false;
  if (kind == Kind::kArray) return Floor<uint16_t>(bytes(), low) == low;
  const Run run = Floor<Run>(bytes(), low);
  return run.first <= low && low <= run.last();
}

void Container::AddTo(uint64_t* chunk) const {
  switch (kind) {
    case Kind::kArray: SetBits(bytes(), chunk); break;
    case Kind::kBitset:
      for (size_t i = 0; i < kChunkWords; ++i) chunk[i] |= At<uint64_t>(bytes(), i);
      break;
    case Kind::kRuns:
      for (size_t i = 0; i < size / sizeof(Run); ++i) SetRun(At<Run>(bytes(), i), chunk);
  }
}

std::optional<Roaring> Roaring::Parse(std::string_view bytes) {
  uint32_t cookie = 0;
  if (!ConsumeFixed(bytes, cookie)) return std::nullopt;
  const bool has_runs = static_cast<uint16_t>(cookie) == kCookieWithRuns;
  uint32_t count = (cookie >> 16) + 1;
  std::string_view is_runs;
  std::string_view descriptions;
  std::string_view offsets;
  if (!(has_runs ? ConsumeBytes(bytes, (count + 7) / 8, is_runs)
                 : cookie == kCookie && ConsumeFixed(bytes, count)) ||
      !ConsumeBytes(bytes, count * sizeof(Description), descriptions) ||
      !ConsumeBytes(bytes, HasOffsets(has_runs, count) ? count * sizeof(uint32_t) : 0, offsets)) {
    return std::nullopt;
  }
  Roaring bitmap;
  for (size_t i = 0; i < count; ++i) {
    const auto [chunk, cardinality_less_one] = At<Description>(descriptions, i);
    const std::optional<Container> container = ConsumeContainer(
        bytes, has_runs && (is_runs[i / 8] >> (i % 8) & 1) != 0, cardinality_less_one + 1);
    if (!container || chunk < bitmap.containers_.size()) return std::nullopt;
    bitmap.containers_.resize(chunk);
    bitmap.containers_.push_back(*container);
    bitmap.size_ += cardinality_less_one + 1;
  }
  if (!bytes.empty()) return std::nullopt;
  return bitmap;
}

uint64_t Roaring::Write(std::span<const uint32_t> values, CheckedFileWriter& out) {
  std::string is_runs;
  std::string descriptions;
  std::vector<size_t> starts;
  std::string containers;
  bool has_runs = false;
  while (!values.empty()) {
    const uint32_t last = values.front() | (kChunkBits - 1);
    const size_t size = std::ranges::upper_bound(values, last) - values.begin();
    AppendFixed(descriptions, Description{static_cast<uint16_t>(last / kChunkBits),
                                          static_cast<uint16_t>(size - 1)});
    const size_t i = starts.size();
    starts.push_back(containers.size());
    is_runs.resize(i / 8 + 1);
    if (AppendContainer(values.first(size), containers)) {
      is_runs[i / 8] = static_cast<char>(is_runs[i / 8] | 1 << (i % 8));
      has_runs = true;
    }
    values = values.subspan(size);
  }

  const auto count = static_cast<uint32_t>(starts.size());
  std::string header;
  AppendFixed(header, has_runs ? (count - 1) << 16 | kCookieWithRuns : kCookie);
  if (has_runs) {
    header.append(is_runs);
  } else {
    AppendFixed(header, count);
  }
  header.append(descriptions);
  if (HasOffsets(has_runs, count)) {
    const size_t header_size = header.size() + count * sizeof(uint32_t);
    for (const size_t start : starts)
      AppendFixed(header, static_cast<uint32_t>(header_size + start));
  }
  if (containers.size() >= kBitsetBytes) {
    out.Append(std::string((0 - out.size() - header.size()) % 64, '\0'));
  }
  const uint64_t offset = out.size();
  out.Append(header);
  out.Append(containers);
  return offset;
}

void Roaring::Prefetch(uint32_t value) const {
  // Exact for a bitset, and a fair guess at where the search of an array will end.
  const Container held = container(value / kChunkBits);
  __builtin_prefetch(held.data + value % kChunkBits * held.size / kChunkBits);
}

Bitset Roaring::ToBitset(size_t size) const {
  Bitset bits = Bitset::Uninitialized(size);
  for (size_t chunk = 0; chunk < ChunksFor(size); ++chunk) {
    std::array<uint64_t, kChunkWords> words{};
    container(chunk).AddTo(words.data());
    const std::span<uint64_t> rest = bits.words().subspan(chunk * kChunkWords);
    std::copy_n(words.begin(), std::min(rest.size(), kChunkWords), rest.begin());
  }
  bits.ClearPadding();
  return bits;
}

}  // namespace rowloom::bitmap
