// From the moment that a commit shows to the moment that a waiting consumer holds its change.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "store/contender.h"

namespace rowloom::store_bench {
namespace {

using std::chrono::steady_clock;

// Timed from before the write, which is unsynced so that the disk stays out of the figure.
void WakeUp(benchmark::State& state) {
  constexpr RowId kWrites = 2000;
  const TempFolder folder = TempFolder::Create().value();
  const Table<Video> videos =
      Database::Open(folder.path(), {.durability = Durability::kMayLoseWritesOnPowerLoss})
          .value()
          .OpenTable<Video>("videos")
          .value();
  while (state.KeepRunning()) {
    std::vector<steady_clock::time_point> written(kWrites);
    const std::jthread writer([&] {
      for (RowId id = 0; id < kWrites; ++id) {
        std::this_thread::sleep_for(std::chrono::microseconds(500));
        written[id] = steady_clock::now();
        videos.Put(id, Video()).value();
      }
    });
    std::vector<std::chrono::duration<double>> delays;
    for (ChangeReader reader = videos.Changes(); delays.size() < kWrites;) {
      const ChangeBatch batch = reader.Next(absl::InfiniteDuration()).value();
      for (const Change& change : batch.changes) {
        delays.emplace_back(steady_clock::now() - written[change.id]);
      }
    }
    std::ranges::sort(delays);
    state.SetIterationTime(delays[kWrites * 99 / 100].count());
  }
}

BENCHMARK(WakeUp)->Name("consumer wake-up p99/rowloom")->Iterations(1)->UseManualTime();

}  // namespace
}  // namespace rowloom::store_bench
