rowloom_add_test(search
  SOURCES corpus.cc live_test.cc oracle.cc quality_test.cc ranking_test.cc search_test.cc
  LINK rowloom::ingest rowloom::search rowloom::view simdjson::simdjson hwy::hwy)
