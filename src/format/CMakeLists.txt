rowloom_add_library(format FLOOR 2
  HEADERS input_format.h
  SOURCES json_text.cc json_writer.cc
  PUBLIC rowloom::record)
