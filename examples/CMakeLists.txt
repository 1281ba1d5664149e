add_executable(rowloom_demo demo/catalogue.cc demo/main.cc)
rowloom_own_code(rowloom_demo)
rowloom_add_protos(rowloom_demo ${CMAKE_CURRENT_SOURCE_DIR} demo/package.proto)
target_link_libraries(rowloom_demo PRIVATE rowloom::view rowloom::search rowloom::crowd
  absl::str_format)
