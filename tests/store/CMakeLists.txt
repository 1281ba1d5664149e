rowloom_add_test(store
  SOURCES bulk_load_test.cc changes_test.cc crash_test.cc database_test.cc golden_test.cc
          loader_test.cc schema_test.cc table_test.cc
  LINK rowloom::store rowloom::kv)
