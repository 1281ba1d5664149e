rowloom_add_test(crowd
  SOURCES adult_test.cc crowds_test.cc schema_change_test.cc
  LINK rowloom::crowd rowloom::ingest tag_test_support)
