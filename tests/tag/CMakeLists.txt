# A table under random changes. The tests of crowds use it too.
add_library(tag_test_support STATIC sample_table.cc)
rowloom_own_code(tag_test_support)
target_link_libraries(tag_test_support PUBLIC rule_test_support rowloom::view)

rowloom_add_test(tag SOURCES tags_test.cc LINK rowloom::tag tag_test_support)
