rowloom_add_library(store FLOOR 2
  HEADERS changes.h column.h database.h load.h loader.h snapshot.h table.h
  PROTOS store.proto
  SOURCES api/changes.cc api/column.cc api/database.cc api/loader.cc api/table.cc
          cell/cell.cc cell/commit.cc cell/row_encoder.cc cell/row_reader.cc
          log/change_log.cc log/history.cc
          schema/evolve.cc schema/schema.cc schema/type_diff.cc
          write/gate.cc write/load_merge.cc write/writer.cc
          access.cc bulk_load.cc store.cc
  PUBLIC rowloom::record absl::function_ref
  PRIVATE rowloom::kv absl::flat_hash_map absl::inlined_vector)
