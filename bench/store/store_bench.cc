// Rowloom beside hand-written RocksDB code. Both sides do the same operations on the same rows, and
// must give the same digests. Times are for one row.

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <future>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <thread>

#include "absl/random/zipf_distribution.h"
#include "base/strings.h"
#include "store/contender.h"

namespace rowloom::store_bench {

uint64_t SumOverThreads(int threads, const std::function<uint64_t(int)>& work) {
  std::vector<std::future<uint64_t>> results(threads);
  for (int i = 0; i < threads; ++i) results[i] = std::async(std::launch::async, work, i);
  uint64_t sum = 0;
  for (std::future<uint64_t>& result : results) sum += result.get();
  return sum;
}

namespace {

using std::chrono::steady_clock;

struct DataSet {
  std::string_view name;
  RowId rows;
  size_t memory_bytes;
};

// A row takes about 230 bytes.
constexpr DataSet kCached{"cached", 200'000, size_t{512} << 20};
constexpr DataSet kUncached{"uncached", 1'000'000, size_t{64} << 20};

enum class Ids { kUniform, kSkewed };

Contender::Cells MakeRow(std::mt19937_64& random) {
  const auto word = [&] { return Concat("w", absl::Hex(random() % 5000 * 7919)); };
  Contender::Cells cells;
  cells[0].set_title(Concat(word(), " ", word(), " ", word(), " ", word(), " ", word()));
  cells[0].set_uname(word());
  cells[1].set_plays(static_cast<int64_t>(random() % 1'000'000));
  cells[1].set_likes(static_cast<int64_t>(random() % 10'000));
  for (int i = 0; i < 3; ++i) cells[2].add_labels(word());
  for (int i = 0; i < 16; ++i) cells[3].add_embedding(std::generate_canonical<float, 24>(random));
  return cells;
}

// One side's compactions must not run in the other's time.
void WaitUntilIdle() {
  for (std::clock_t before = 0; std::clock() - before > CLOCKS_PER_SEC / 1000;) {
    before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

// Both sides, opened on one data set at a time.
class Arena {
 public:
  static Arena& For(const DataSet& data, Durability durability) {
    Arena& arena = Instance();
    if (arena.setup_.rows != data.rows) arena.Fill(data);
    if (arena.rowloom == nullptr || arena.setup_.durability != durability) arena.Reopen(durability);
    return arena;
  }

  std::unique_ptr<Contender> rowloom;
  std::unique_ptr<ByHand> by_hand;
  std::map<std::string, uint64_t> digests;  // By case and repetition.

 private:
  static Arena& Instance() {
    static Arena arena;
    return arena;
  }

  void Close() {
    rowloom.reset();
    by_hand.reset();
  }

  void Open() {
    rowloom = OpenWithRowloom(setup_);
    by_hand = OpenByHand(setup_);
  }

  void Fill(const DataSet& data) {
    Close();
    folder_ = TempFolder::Create().value();
    setup_ = {folder_->path(), data.rows, data.memory_bytes, Durability::kMayLoseWritesOnPowerLoss};
    Open();
    // Runs before the statics that RocksDB has just made are destroyed.
    std::atexit([] { Instance().Close(); });
    std::mt19937_64 random(1);
    std::vector<Contender::Cells> rows(1000);
    for (RowId first = 0; first < data.rows; first += std::ssize(rows)) {
      for (Contender::Cells& row : rows) row = MakeRow(random);
      rowloom->Insert(first, rows);
      by_hand->Insert(first, rows);
    }
    WaitUntilIdle();
    Close();
  }

  // Reads enough rows to fill either side's cache.
  void Reopen(Durability durability) {
    Close();
    setup_.durability = durability;
    Open();
    for (const Contender::Job& read : {rowloom->NewReader(), by_hand->NewReader()}) {
      for (RowId id = 0; id < kCached.rows; ++id) read({&id, 1});
    }
  }

  std::optional<TempFolder> folder_;
  Setup setup_;
};

// Lists of `size` distinct ids. Skewed ones follow Zipf's law with exponent 1.01, scattered over
// the table: a tenth of the rows get about five sixths of the operations.
std::vector<std::vector<RowId>> DrawIds(size_t lists, size_t size, RowId rows, Ids ids, int seed) {
  std::mt19937_64 random(seed);
  absl::zipf_distribution<RowId> rank(rows - 1, 1.01);
  std::vector<std::vector<RowId>> drawn(lists);
  for (std::vector<RowId>& list : drawn) {
    std::set<RowId> distinct;
    while (distinct.size() < size) {
      distinct.insert((ids == Ids::kUniform ? random() >> 32 : rank(random) * 1'000'003) % rows);
    }
    list.assign(distinct.begin(), distinct.end());
  }
  return drawn;
}

struct Case {
  std::string name;
  DataSet data;
  Durability durability = Durability::kMayLoseWritesOnPowerLoss;
  size_t rows = 0;  // That one run handles.
};

// Sets up one run, the same for each side in one repetition, and returns it.
using Prepare = std::function<std::function<uint64_t()>(Arena& arena, int repetition)>;

void Register(const Case& job, std::string_view side, double target, const Prepare& prepare) {
  const auto measure = [=, repetition = 0](benchmark::State& state) mutable {
    Arena& arena = Arena::For(job.data, job.durability);
    const std::function<uint64_t()> run = prepare(arena, ++repetition);
    WaitUntilIdle();
    while (state.KeepRunning()) {
      const steady_clock::time_point start = steady_clock::now();
      const uint64_t digest = run();
      const std::chrono::duration<double> took = steady_clock::now() - start;
      state.SetIterationTime(took.count() / static_cast<double>(job.rows));
      if (arena.digests.try_emplace(Concat(job.name, repetition), digest).first->second != digest) {
        state.SkipWithError("the two sides disagree");
      }
    }
    if (target > 0) state.counters["target"] = target;
  };
  benchmark::RegisterBenchmark(Concat(job.name, "/", side).c_str(), measure)
      ->Iterations(1)
      ->UseManualTime();
}

void RegisterOperations(Case job, Contender::Job (Contender::*new_job)(), size_t size, Ids ids,
                        int threads) {
  const size_t lists = job.rows / size / threads;
  job.rows = lists * size * threads;
  job.name = Concat(job.name, size == 1 ? "" : Concat(size), " ", job.data.name,
                    ids == Ids::kUniform ? " uniform " : " skewed ", threads, "t");
  const auto side = [=](auto member) -> Prepare {
    return [=](Arena& arena, int repetition) {
      const int seed = static_cast<int>(std::hash<std::string>()(job.name)) + repetition;
      return [=, &contender = *(arena.*member),
              drawn = DrawIds(lists * threads, size, job.data.rows, ids, seed)] {
        const uint64_t sum = SumOverThreads(threads, [&](int thread) {
          const Contender::Job run = (contender.*new_job)();
          uint64_t digest = 0;
          for (size_t i = 0; i < lists; ++i) digest += run(drawn[thread * lists + i]);
          return digest;
        });
        contender.ScanOneRow();
        return sum;
      };
    };
  };
  Register(job, "rowloom", 0, side(&Arena::rowloom));
  Register(job, "rocksdb", 2, side(&Arena::by_hand));
  if (job.durability != Durability::kSynced || threads != 1 || size != 1) return;

  // What the disk allows one writer: a short append, and a sync.
  Register(job, "bare-sync", 1, [=](Arena& /*arena*/, int /*repetition*/) {
    return [=] {
      const TempFolder folder = TempFolder::Create().value();
      const File file = File::Open(folder.path() / "log", O_WRONLY | O_CREAT).value();
      uint64_t synced = 0;
      while (synced < job.rows && file.Write(std::string(100, 'x')).ok() &&
             fdatasync(file.descriptor()) == 0) {
        ++synced;
      }
      return synced;
    };
  });
}

void RegisterExport(const DataSet& data, std::string_view name, ExportForm form, int threads) {
  const Case job{.name = Concat(name, " ", data.name, " ", threads, "t"),
                 .data = data,
                 .rows = static_cast<size_t>(data.rows)};
  const auto side = [=](auto member) -> Prepare {
    return [=](Arena& arena, int /*repetition*/) {
      return [=, &arena] { return (arena.*member)->Export(form, threads); };
    };
  };
  Register(job, "rowloom", 0, side(&Arena::rowloom));
  Register(job, "rocksdb", 2, side(&Arena::by_hand));
  if (form != ExportForm::kBytes) return;
  Register(job, "bare-scan", 0.8, [=](Arena& arena, int /*repetition*/) {
    return [=, &arena] { return arena.by_hand->BareScan(threads); };
  });
}

void RegisterMatrix(const std::function<void(size_t size, Ids ids, int threads)>& add) {
  for (const size_t size : {1, 100}) {
    for (const Ids ids : {Ids::kUniform, Ids::kSkewed}) {
      for (const int threads : {1, 2, 16}) add(size, ids, threads);
    }
  }
}

// Reads come first, on files that no update has scattered, which suits an iterator best.
[[maybe_unused]] const bool kRegistered = [] {
  for (const DataSet& data : {kCached, kUncached}) {
    RegisterMatrix([&](size_t size, Ids ids, int threads) {
      RegisterOperations({.name = "read", .data = data, .rows = 48'000}, &Contender::NewReader,
                         size, ids, threads);
    });
    for (const int threads : {1, 2, 16})
      RegisterExport(data, "export", ExportForm::kBytes, threads);
    RegisterExport(data, "scan-messages", ExportForm::kMessages, 1);
    if (data.rows == kCached.rows) RegisterExport(data, "export-json", ExportForm::kJson, 1);
    RegisterMatrix([&](size_t size, Ids ids, int threads) {
      RegisterOperations({.name = "unsynced update", .data = data, .rows = 24'000},
                         &Contender::NewUpdater, size, ids, threads);
    });
    // Long enough to fill write buffers, so flushes and compactions run beside it.
    RegisterOperations({.name = "sustained update", .data = data, .rows = 1'000'000},
                       &Contender::NewUpdater, 100, Ids::kUniform, 1);
    RegisterMatrix([&](size_t size, Ids ids, int threads) {
      const size_t rows = size == 1 ? 200 + 100 * threads : 9600;
      RegisterOperations({"synced update", data, Durability::kSynced, rows}, &Contender::NewUpdater,
                         size, ids, threads);
    });
  }
  return true;
}();

}  // namespace
}  // namespace rowloom::store_bench
