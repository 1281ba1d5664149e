rowloom_add_library(attribute FLOOR 3
  SOURCES attributes.cc block.cc column.cc column_builder.cc formula.cc key_set.cc plan.cc
          probe.cc rank_rows.cc ranks.cc
  PUBLIC rowloom::bitmap rowloom::rule)
