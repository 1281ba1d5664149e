rowloom_add_library(ingest FLOOR 3
  HEADERS import.h
  SOURCES batch_queue.cc import.cc importer.cc
  PUBLIC rowloom::format rowloom::store)
