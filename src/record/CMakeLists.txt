rowloom_add_library(record FLOOR 1
  HEADERS feed.h record.h
  SOURCES feed_runner.cc field_codec.cc field_reader.cc proto_source.cc record.cc record_type.cc
  PUBLIC rowloom::base protobuf::libprotobuf)
