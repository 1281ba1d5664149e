rowloom_add_library(search FLOOR 5
  HEADERS search.h
  SOURCES count.cc delta.cc engine.cc lookup.cc matcher.cc phrase.cc prefix.cc query.cc search.cc
          state.cc top_k.cc
  PUBLIC rowloom::index)
