find_package(SQLite3 REQUIRED)

# Random rows and rules, and SQLite's answers. The tests of the floors above use them too.
add_library(rule_test_support STATIC random_rules.cc sqlite_oracle.cc)
rowloom_own_code(rule_test_support)
target_link_libraries(rule_test_support PUBLIC test_support rowloom::rule PRIVATE SQLite::SQLite3)

rowloom_add_test(rule SOURCES rule_test.cc LINK rule_test_support)
