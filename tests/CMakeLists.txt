find_package(GTest REQUIRED)

set(ROWLOOM_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Public data sets; a test that needs a missing one is skipped")

add_library(test_support STATIC support/files.cc)
rowloom_own_code(test_support)
rowloom_add_protos(test_support ${CMAKE_CURRENT_SOURCE_DIR} support/test_rows.proto)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC rowloom::base GTest::gmock)
# Test code is mostly assertion macros, which take long to optimize and gain nothing.
target_compile_options(test_support PUBLIC -Og)

# Declares <folder>_test, the one test binary of a folder.
function(rowloom_add_test folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${folder}_test ${ARG_SOURCES})
  rowloom_own_code(${folder}_test)
  target_link_libraries(${folder}_test PRIVATE test_support GTest::gmock_main ${ARG_LINK})
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES
    TIMEOUT 600 ENVIRONMENT ROWLOOM_DATA_DIR=${ROWLOOM_DATA_DIR})
endfunction()

foreach(folder IN LISTS ROWLOOM_FOLDERS ITEMS crash model package)
  add_subdirectory(${folder})
endforeach()
if(ROWLOOM_BUILD_CLI)
  add_subdirectory(cli)
endif()
