rowloom_add_test(model SOURCES model_test.cc LINK rowloom::store)
