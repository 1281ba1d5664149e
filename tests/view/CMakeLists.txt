rowloom_add_test(view SOURCES feed_test.cc view_test.cc LINK rowloom::view)
