rowloom_add_bench(store
  SOURCES by_hand.cc latency_bench.cc store_bench.cc with_rowloom.cc
  LINK rowloom::view absl::random_random ${ROWLOOM_ROCKSDB})
rowloom_add_protos(store_bench ${PROJECT_SOURCE_DIR}/bench store/store_rows.proto)
