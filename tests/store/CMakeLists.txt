rowloom_add_test(store
  SOURCES adopt_test.cc bulk_load_test.cc changes_test.cc database_test.cc
          golden_test.cc loader_test.cc maintenance_test.cc reads_test.cc schema_test.cc
          table_test.cc writes_test.cc
  LINK rowloom::store rowloom::kv)
