rowloom_add_library(view FLOOR 3
  HEADERS view.h
  SOURCES export.cc table_feed.cc view.cc
  PUBLIC rowloom::store
  PRIVATE rowloom::format rowloom::rule)
