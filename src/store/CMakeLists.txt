rowloom_add_library(store FLOOR 2
  HEADERS batch.h changes.h column.h database.h load.h loader.h maintenance.h rows.h snapshot.h
          stats.h table.h
  PROTOS store.proto
  SOURCES api/batch.cc api/changes.cc api/database.cc api/loader.cc api/maintenance.cc
          api/prometheus.cc api/rows.cc api/stats.cc api/table.cc
          cell/cell.cc cell/commit.cc cell/fetch.cc cell/row_cache.cc cell/row_encoder.cc
          cell/row_reader.cc
          log/change_log.cc log/consumers.cc log/history.cc
          schema/evolve.cc schema/schema.cc schema/translate.cc schema/type_diff.cc
          schema/type_union.cc
          upkeep/sweep.cc upkeep/upkeep.cc
          write/gate.cc write/group_commit.cc write/load_merge.cc write/watch.cc write/writer.cc
          access.cc adopt.cc bulk_load.cc store.cc
  PUBLIC rowloom::record absl::cord absl::function_ref
  PRIVATE rowloom::kv absl::flat_hash_map absl::inlined_vector)
