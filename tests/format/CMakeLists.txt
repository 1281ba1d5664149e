rowloom_add_test(format
  SOURCES csv_rows_test.cc encoder_test.cc json_writer_test.cc scalar_test.cc
  LINK rowloom::format)
