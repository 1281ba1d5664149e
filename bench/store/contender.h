// The jobs that Rowloom and hand-written RocksDB code both do. A failure throws.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "rowloom/database.h"
#include "store/store_rows.pb.h"

namespace rowloom::store_bench {

inline constexpr std::array<std::string_view, 4> kColumns = {"text", "stats", "labels",
                                                             "embedding"};

struct Setup {
  Path folder;
  RowId rows = 0;  // Ids are 0 to rows - 1.
  size_t memory_bytes = 0;
  Durability durability = Durability::kSynced;
};

// Of the messages that a job saw, so that both sides can be seen to agree.
inline uint64_t Digest(const Video& row) {
  return row.id() + row.title().size() + row.plays() + row.labels_size() + row.embedding_size();
}

enum class ExportForm { kBytes, kMessages, kJson };

// Thread-safe.
class Contender {
 public:
  // A message for each of kColumns.
  using Cells = std::array<Video, 4>;

  virtual ~Contender() = default;

  virtual void Insert(RowId first, std::span<const Cells> rows) = 0;

  // Each call of the result does the job once, and returns a digest. It is for one thread. Ids are
  // distinct, and ascend.
  using Job = std::function<uint64_t(std::span<const RowId> ids)>;
  // Adds one to each row's plays, unless it changed meanwhile, in one commit with its events.
  virtual Job NewUpdater() = 0;
  // Reads each row into a message.
  virtual Job NewReader() = 0;

  // Scans one row, for which Rowloom must first sort the writes in its buffer. So a run that ends
  // with it leaves no more work undone than the other side's does.
  virtual void ScanOneRow() = 0;

  // Goes through every row on that many threads. Returns their number.
  virtual uint64_t Export(ExportForm form, int threads) = 0;
};

std::unique_ptr<Contender> OpenWithRowloom(const Setup& setup);

class ByHand : public Contender {
 public:
  // Steps over every cell and does nothing with it. Returns the number of rows.
  virtual uint64_t BareScan(int threads) = 0;
};

std::unique_ptr<ByHand> OpenByHand(const Setup& setup);

// Runs `work(0)` to `work(threads - 1)` at once, and adds up their results.
uint64_t SumOverThreads(int threads, const std::function<uint64_t(int)>& work);

}  // namespace rowloom::store_bench
