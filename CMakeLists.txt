cmake_minimum_required(VERSION 3.25)
project(rowloom VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "An embedded row store whose search index, tags and crowds follow it in real time")

option(ROWLOOM_BUILD_CLI "Build the rowloom command" ${PROJECT_IS_TOP_LEVEL})
option(ROWLOOM_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ROWLOOM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ROWLOOM_BUILD_BENCH "Build the benchmarks" OFF)
option(ROWLOOM_INSTALL "Add install and CPack rules" ${PROJECT_IS_TOP_LEVEL})
option(ROWLOOM_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# By floor. The command's folder comes after them, and is no part of rowloom::rowloom.
set(ROWLOOM_FOLDERS
  base
  bitmap kv record text
  format rule store
  attribute ingest membership view
  index tag
  crowd search
  catalog)

add_library(rowloom INTERFACE)
add_library(rowloom::rowloom ALIAS rowloom)
foreach(folder IN LISTS ROWLOOM_FOLDERS)
  add_subdirectory(src/${folder})
  target_link_libraries(rowloom INTERFACE rowloom::${folder})
endforeach()

if(ROWLOOM_BUILD_CLI)
  add_subdirectory(src/cli)
endif()
if(ROWLOOM_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ROWLOOM_INSTALL)
  include(cmake/install.cmake)
endif()
if(ROWLOOM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ROWLOOM_BUILD_BENCH)
  add_subdirectory(bench)
endif()
