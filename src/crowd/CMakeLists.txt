rowloom_add_library(crowd FLOOR 5
  HEADERS crowds.h
  SOURCES crowds.cc live_crowds.cc publisher.cc selector.cc
  PUBLIC rowloom::membership rowloom::view
  PRIVATE rowloom::tag)
