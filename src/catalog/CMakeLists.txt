rowloom_add_library(catalog FLOOR 6
  HEADERS catalog.h
  PROTOS catalog.proto
  SOURCES apply.cc copy.cc declaration.cc erase.cc packages.cc proto_files.cc tree.cc verify.cc
  PUBLIC rowloom::format rowloom::store
  PRIVATE rowloom::crowd rowloom::index rowloom::view)
