find_package(roaring REQUIRED)

rowloom_add_test(bitmap
  SOURCES bits_test.cc ids_test.cc
  LINK rowloom::bitmap hwy::hwy roaring::roaring)
