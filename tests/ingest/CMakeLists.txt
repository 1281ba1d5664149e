rowloom_add_test(ingest
  SOURCES csv_test.cc export_test.cc fixture.cc import_test.cc inference_test.cc json_test.cc
          hive_test.cc reject_test.cc xlsx_test.cc
  LINK rowloom::ingest rowloom::view ZLIB::ZLIB rowloom_dep::archive rowloom_dep::zstd)
