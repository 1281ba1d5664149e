find_package(roaring REQUIRED)
find_package(SQLite3 REQUIRED)

rowloom_add_bench(crowd
  SOURCES crowd_bench.cc peers.cc users.cc
  LINK rowloom::crowd rowloom::ingest roaring::roaring SQLite::SQLite3 absl::flat_hash_set)
