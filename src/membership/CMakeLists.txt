rowloom_add_library(membership FLOOR 3
  HEADERS membership.h
  PROTOS crowd.proto
  SOURCES checker.cc crowd_file.cc crowd_loader.cc membership.cc published_folder.cc
  PUBLIC rowloom::bitmap rowloom::rule)
