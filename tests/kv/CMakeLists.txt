rowloom_add_test(kv SOURCES conformance_test.cc LINK rowloom::kv)
