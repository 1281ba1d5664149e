#include "cli/stats_json.h"

namespace rowloom::cli {
namespace {

JsonObject ColumnJson(const ColumnCounts& column) {
  return JsonObject()
      .Add("name", column.name)
      .Add("cells", column.cells)
      .Add("tombstones", column.tombstones)
      .Add("payload_bytes", column.payload_bytes);
}

JsonObject TableJson(const TableStats& table) {
  JsonObject json;
  json.Add("name", table.name)
      .Add("stored_bytes", table.stored_bytes)
      .Add("last_change", table.last_change)
      .Add("log_floor", table.log_floor)
      .Add("erased_rows", table.erased_rows)
      .AddEach("consumers", table.consumers, [](const auto& each) { return ToJson(each); });
  if (!table.counts) return json;
  return json.Add("rows", table.counts->rows)
      .Add("log_commits", table.counts->log_commits)
      .Add("log_bytes", table.counts->log_bytes)
      .AddEach("columns", table.counts->columns, ColumnJson);
}

JsonObject ActivityJson(const Activity& activity) {
  return JsonObject()
      .Add("commits", activity.commits)
      .Add("syncs", activity.syncs)
      .Add("failed_commits", activity.failed_commits)
      .Add("refused_writes", activity.refused_writes)
      .Add("expired_cells", activity.expired_cells)
      .Add("row_cache_hits", activity.row_cache_hits)
      .Add("row_cache_misses", activity.row_cache_misses);
}

}  // namespace

JsonObject ToJson(const ConsumerInfo& consumer) {
  return JsonObject()
      .Add("name", consumer.name)
      .Add("position", consumer.position.sequence)
      .Add("lag_rows", consumer.lag.rows)
      .Add("lag_seconds", absl::ToDoubleSeconds(consumer.lag.age))
      .Add("fell_behind", consumer.fell_behind);
}

JsonObject ToJson(const DatabaseStats& stats) {
  JsonObject json;
  json.Add("position", stats.position.sequence)
      .Add("disk_bytes", stats.disk_bytes)
      .Add("memory_bytes", stats.memory_bytes)
      .Add("memory_budget", stats.memory_budget)
      .AddJson("activity", ActivityJson(stats.activity).text());
  if (!stats.maintenance.ok()) {
    json.Add("maintenance_error", std::string(stats.maintenance.message()));
  }
  return json.AddEach("tables", stats.tables, TableJson);
}

}  // namespace rowloom::cli
