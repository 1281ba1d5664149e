#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/strings.h"
#include "rowloom/stats.h"

namespace rowloom {
namespace {

std::string Label(std::string_view name, const std::string& value) {
  return Concat(name, "=\"",
                absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}), "\"");
}

// Samples may be added in any order, and come out grouped by metric, as the format demands.
class Exposition {
 public:
  template <typename Number>
  void Add(std::string_view name, std::string_view help, Number value,
           std::string_view labels = "") {
    AddSample(name, help, labels, Concat(value));
  }

  std::string Text() const {
    std::string text;
    for (const auto& [name, lines] : metrics_) text += lines;
    return text;
  }

 private:
  void AddSample(std::string_view name, std::string_view help, std::string_view labels,
                 std::string_view value) {
    auto metric = std::ranges::find(metrics_, name, &Metric::first);
    if (metric == metrics_.end()) {
      metric = metrics_.emplace(metric, name,
                                Concat("# HELP rowloom_", name, " ", help, "\n# TYPE rowloom_",
                                       name, name.ends_with("_total") ? " counter\n" : " gauge\n"));
    }
    metric->second +=
        Concat("rowloom_", name, labels.empty() ? "" : Concat("{", labels, "}"), " ", value, "\n");
  }

  using Metric = std::pair<std::string_view, std::string>;
  std::vector<Metric> metrics_;
};

void AddTable(const TableStats& table, Exposition& out) {
  const std::string label = Label("table", table.name);
  out.Add("table_stored_bytes", "Estimated size of the table.", table.stored_bytes, label);
  out.Add("table_last_change", "Position of the table's last change.", table.last_change, label);
  out.Add("table_log_floor", "The log holds the changes after this.", table.log_floor, label);
  out.Add("table_erased_rows", "Ids that the table refuses.", table.erased_rows, label);
  for (const ConsumerInfo& consumer : table.consumers) {
    const std::string labels = label + "," + Label("consumer", consumer.name);
    out.Add("consumer_position", "The saved position.", consumer.position.sequence, labels);
    out.Add("consumer_lag_rows", "Changes after it, up to a million.", consumer.lag.rows, labels);
    out.Add("consumer_lag_seconds", "Age of the oldest such change.",
            absl::ToDoubleSeconds(consumer.lag.age), labels);
    out.Add("consumer_fell_behind", "1 if the log has lost changes that it had yet to read.",
            consumer.fell_behind ? 1 : 0, labels);
  }
  if (!table.counts.has_value()) return;
  out.Add("table_rows", "Rows in the table.", table.counts->rows, label);
  out.Add("table_log_bytes", "Size of the table's change log.", table.counts->log_bytes, label);
  for (const ColumnCounts& column : table.counts->columns) {
    const std::string labels = label + "," + Label("column", column.name);
    out.Add("column_cells", "Live cells.", column.cells, labels);
    out.Add("column_tombstones", "Deleted cells that are remembered.", column.tombstones, labels);
    out.Add("column_payload_bytes", "Size of the values.", column.payload_bytes, labels);
  }
}

}  // namespace

std::string ToPrometheus(const DatabaseStats& stats) {
  const Activity& done = stats.activity;
  Exposition out;
  out.Add("position", "Position of the last commit.", stats.position.sequence);
  out.Add("disk_bytes", "Size of the store's sorted files.", stats.disk_bytes);
  out.Add("memory_bytes", "Caches, write buffers and file indexes.", stats.memory_bytes);
  out.Add("memory_budget_bytes", "The memory budget.", stats.memory_budget);
  out.Add("maintenance_failing", "1 if its last run failed.", stats.maintenance.ok() ? 0 : 1);
  out.Add("commits_total", "Groups of writes that were committed.", done.commits);
  out.Add("syncs_total", "Commits that waited for the disk.", done.syncs);
  out.Add("failed_commits_total", "Commits that the disk refused.", done.failed_commits);
  out.Add("refused_writes_total", "Writes whose condition failed.", done.refused_writes);
  out.Add("expired_cells_total", "Cells deleted for their age.", done.expired_cells);
  out.Add("row_cache_hits_total", "Lookups that found their row.", done.row_cache_hits);
  out.Add("row_cache_misses_total", "Lookups that did not.", done.row_cache_misses);
  for (const TableStats& table : stats.tables) AddTable(table, out);
  return out.Text();
}

}  // namespace rowloom
