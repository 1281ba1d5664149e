rowloom_add_test(catalog
  SOURCES apply_test.cc copy_test.cc erase_test.cc fixture.cc
  LINK rowloom::rowloom)
