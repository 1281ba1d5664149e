rowloom_add_test(text SOURCES tokenizer_test.cc LINK rowloom::text)
