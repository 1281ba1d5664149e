find_package(benchmark REQUIRED)

# Declares <area>_bench. `./dev bench` runs it and reports its ratios: see bench/report.py.
function(rowloom_add_bench area)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${area}_bench ${ARG_SOURCES})
  rowloom_own_code(${area}_bench)
  target_include_directories(${area}_bench PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${area}_bench PRIVATE benchmark::benchmark_main ${ARG_LINK})
endfunction()

foreach(area IN ITEMS store ingest search crowd)
  add_subdirectory(${area})
endforeach()
