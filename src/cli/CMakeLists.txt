# The verbs include public headers only. They are a library, rowloom::cli, so that a host can run
# them; the target rowloom_cli is the command.

find_package(CLI11 REQUIRED)

rowloom_add_library(verbs FLOOR 8
  HEADERS commands.h
  SOURCES arguments.cc catalog_verbs.cc change_verbs.cc command.cc context.cc crowd_verbs.cc
          import_verb.cc lines.cc open.cc output.cc program.cc query_file.cc row_verbs.cc
          search_verbs.cc stats_json.cc terminal.cc upkeep_verbs.cc
          socket/channel.cc socket/client.cc socket/host.cc
  PUBLIC rowloom::rowloom
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> absl::strings absl::time simdjson::simdjson)
add_library(rowloom::cli ALIAS rowloom_verbs)
set_target_properties(rowloom_verbs PROPERTIES EXPORT_NAME cli)
target_compile_definitions(rowloom_verbs PRIVATE ROWLOOM_VERSION="${PROJECT_VERSION}")

add_executable(rowloom_cli main.cc)
set_target_properties(rowloom_cli PROPERTIES OUTPUT_NAME rowloom)
rowloom_own_code(rowloom_cli)
target_include_directories(rowloom_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rowloom_cli PRIVATE rowloom::cli)
