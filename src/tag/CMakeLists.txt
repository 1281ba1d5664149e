rowloom_add_library(tag FLOOR 4
  SOURCES tags.cc
  PUBLIC rowloom::attribute)
