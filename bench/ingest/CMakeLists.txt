rowloom_add_bench(ingest
  SOURCES ingest_bench.cc inputs.cc peers.cc
  LINK rowloom::ingest rowloom::view rowloom_dep::csv
       $<IF:$<TARGET_EXISTS:RocksDB::rocksdb-shared>,RocksDB::rocksdb-shared,RocksDB::rocksdb>)
rowloom_add_protos(ingest_bench ${PROJECT_SOURCE_DIR}/bench ingest/ingest_rows.proto)
