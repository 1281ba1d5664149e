rowloom_add_test(index
  SOURCES build_test.cc dictionary_test.cc postings_test.cc
  LINK rowloom::index rowloom::view hwy::hwy)
