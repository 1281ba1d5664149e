rowloom_add_test(attribute SOURCES attribute_test.cc LINK rowloom::attribute rule_test_support)
