rowloom_add_test(record
  SOURCES feed_runner_test.cc field_codec_test.cc record_test.cc
  LINK rowloom::record)
