# FLOOR 8: the command includes public headers only.

find_package(CLI11 REQUIRED)

add_executable(rowloom_cli
  arguments.cc
  command.cc
  crowd_verbs.cc
  import_verb.cc
  main.cc
  open.cc
  output.cc
  query_file.cc
  row_verbs.cc
  search_verbs.cc
)
set_target_properties(rowloom_cli PROPERTIES OUTPUT_NAME rowloom)
rowloom_own_code(rowloom_cli)
target_include_directories(rowloom_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(rowloom_cli PRIVATE ROWLOOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(rowloom_cli PRIVATE rowloom::rowloom CLI11::CLI11 absl::strings absl::time
  simdjson::simdjson)
