rowloom_add_library(text FLOOR 1
  HEADERS analyzer.h
  SOURCES english.cc fold.cc tokenizer.cc words.cc
  PUBLIC absl::statusor
  PRIVATE rowloom::base ICU::uc rowloom_dep::stemmer)
