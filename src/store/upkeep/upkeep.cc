#include "store/upkeep/upkeep.h"

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "base/status.h"
#include "store/upkeep/sweep.h"

namespace rowloom::store {
namespace {

using std::chrono::steady_clock;

constexpr auto kRound = std::chrono::milliseconds(250);
constexpr auto kShortestTrimPause = std::chrono::seconds(10);
// A scan is followed by a pause this many times as long, so large tables take no more of a core.
constexpr int kScanRest = 20;
constexpr int kTrimRest = 100;

}  // namespace

Upkeep::Upkeep(Store& store) : store_(store) {
  FitCacheToBudget();
  if (!store.options().background_maintenance) return;
  thread_ = std::jthread([this](std::stop_token stop) { Run(std::move(stop)); });
}

absl::StatusOr<MaintenanceReport> Upkeep::RunAll() {
  const std::shared_ptr<const Catalog> catalog = store_.state()->catalog;
  MaintenanceReport report;
  for (const auto& [name, table] : *catalog) {
    RETURN_IF_ERROR(FinishDrops(store_, *table, {}));
    ASSIGN_OR_RETURN(const Expiry expiry, ExpireCells(store_, *table, {}));
    ASSIGN_OR_RETURN(const uint64_t trimmed, TrimLog(store_, *table, {}));
    report.expired_cells += expiry.cells;
    report.trimmed_commits += trimmed;
  }
  store_.engine().Tidy();
  FitCacheToBudget();
  return report;
}

absl::Status Upkeep::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Upkeep::Run(std::stop_token stop) {
  std::map<std::string, Plan> plans;
  std::condition_variable_any never;
  for (uint64_t round = 1;; ++round) {
    {
      std::unique_lock lock(mutex_);
      status_ = absl::OkStatus();
      for (const auto& [name, plan] : plans) {
        status_.Update(
            Annotate(plan.scanned.ok() ? plan.trimmed : plan.scanned, "table ", Quoted(name)));
      }
      if (never.wait_for(lock, stop, kRound, [&] { return stop.stop_requested(); })) return;
    }
    FitCacheToBudget();
    if (round % (kShortestTrimPause / kRound) == 0) store_.engine().Tidy();
    const std::shared_ptr<const Catalog> catalog = store_.state()->catalog;
    for (const auto& [name, table] : *catalog) {
      const Plan first{.next_trim = steady_clock::now() + kShortestTrimPause};
      RunDue(*table, plans.try_emplace(name, first).first->second, stop);
    }
  }
}

void Upkeep::RunDue(const Schema& table, Plan& plan, std::stop_token stop) {
  Instant start = steady_clock::now();
  const auto rest = [&](int factor) {
    const Instant end = steady_clock::now();
    return end + factor * (end - std::exchange(start, end));
  };

  if (start >= plan.next_scan &&
      (plan.columns != table.columns || store_.Now() >= plan.expiry_due)) {
    plan.scanned = FinishDrops(store_, table, stop);
    const absl::StatusOr<Expiry> expiry = ExpireCells(store_, table, stop);
    plan.scanned.Update(expiry.status());
    plan.columns = table.columns;
    plan.expiry_due = plan.scanned.ok() ? expiry->next_due : INT64_MIN;
    plan.next_scan = rest(kScanRest);
  }
  if (start >= plan.next_trim) {
    plan.trimmed = TrimLog(store_, table, stop).status();
    plan.next_trim = rest(kTrimRest) + kShortestTrimPause;
  }
}

void Upkeep::FitCacheToBudget() {
  const Budget budget = store_.budget();
  const size_t rows =
      budget.rows - std::min<size_t>(store_.engine().usage().index_bytes, budget.rows);
  store_.cache().SetCapacity(rows);
  if (!store_.options().background_maintenance) return;
  // The block cache borrows half of what the row cache leaves, until the next round.
  const size_t unused = rows - std::min<size_t>(store_.cache().usage().bytes, rows);
  store_.engine().ResizeCache(budget.blocks + unused / 2);
}

}  // namespace rowloom::store
