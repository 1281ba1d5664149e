rowloom_add_library(bitmap FLOOR 1
  HEADERS id_set.h
  SOURCES bitset.cc dictionary_folder.cc id_dictionary.cc id_segment.cc id_set.cc kernels.cc
          roaring.cc
  PUBLIC rowloom::base
  PRIVATE hwy::hwy)
