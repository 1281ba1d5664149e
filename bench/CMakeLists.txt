find_package(benchmark REQUIRED)

# Declares <area>_bench. `./dev bench` runs it and reports its ratios: see bench/report.py.
function(rowloom_add_bench area)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${area}_bench ${ARG_SOURCES})
  rowloom_own_code(${area}_bench)
  target_include_directories(${area}_bench PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${area}_bench PRIVATE benchmark::benchmark_main ${ARG_LINK})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/CMakeLists.txt" "")
foreach(area IN LISTS areas)
  add_subdirectory(${area})
endforeach()
