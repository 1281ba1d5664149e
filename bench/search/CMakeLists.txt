find_package(Xapian REQUIRED)

rowloom_add_bench(search
  SOURCES search_bench.cc workload.cc xapian_peer.cc
  LINK rowloom::ingest rowloom::search rowloom::view ${XAPIAN_LIBRARIES})
target_include_directories(search_bench SYSTEM PRIVATE ${XAPIAN_INCLUDE_DIR})
