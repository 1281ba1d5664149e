rowloom_add_library(rule FLOOR 2
  SOURCES condition_parser.cc constant.cc lexer.cc like.cc literal.cc parser.cc row_filter.cc
          rule_parser.cc
  PUBLIC rowloom::record
  PRIVATE absl::time)
