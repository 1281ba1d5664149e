rowloom_add_library(ingest FLOOR 3
  HEADERS import.h put.h
  SOURCES batch_queue.cc import.cc importer.cc put.cc reject_file.cc
  PUBLIC rowloom::format rowloom::store)
