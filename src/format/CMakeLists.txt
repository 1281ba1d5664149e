rowloom_add_library(format FLOOR 2
  HEADERS input.h input_format.h
  SOURCES convert.cc csv_header.cc csv_parser.cc csv_rows.cc csv_writer.cc decimal.cc doubts.cc
          encoder.cc hive_parser.cc inference.cc input.cc
          json_parser.cc json_text.cc json_writer.cc keys.cc
          reader.cc scalar.cc source.cc xlsx_parts.cc xlsx_source.cc xlsx_values.cc
  PUBLIC rowloom::record
  PRIVATE absl::str_format ICU::uc simdjson::simdjson ZLIB::ZLIB rowloom_dep::zstd
          rowloom_dep::archive rowloom_dep::expat)
