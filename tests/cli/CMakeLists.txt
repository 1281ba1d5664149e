rowloom_add_test(cli
  SOURCES
    command_test.cc
    crowd_verbs_test.cc
    harness.cc
    operations_test.cc
    row_verbs_test.cc
    search_verbs_test.cc
    socket_test.cc
  LINK rowloom::cli)
add_dependencies(cli_test rowloom_cli)
target_compile_definitions(cli_test PRIVATE ROWLOOM_COMMAND="$<TARGET_FILE:rowloom_cli>")
