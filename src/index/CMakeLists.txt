rowloom_add_library(index FLOOR 4
  HEADERS index.h
  PROTOS index.proto
  SOURCES build.cc cursor.cc dictionary.cc field_writer.cc inverter.cc package.cc postings.cc
          schema.cc segment.cc segment_writer.cc stored.cc
  PUBLIC rowloom::attribute rowloom::record rowloom::text
  PRIVATE hwy::hwy rowloom_dep::zstd)
