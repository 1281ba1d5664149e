rowloom_find_library(csv csv.h)

rowloom_add_bench(ingest
  SOURCES ingest_bench.cc inputs.cc peers.cc
  LINK rowloom::ingest rowloom::view rowloom_dep::csv ${ROWLOOM_ROCKSDB})
rowloom_add_protos(ingest_bench ${PROJECT_SOURCE_DIR}/bench ingest/ingest_rows.proto)
