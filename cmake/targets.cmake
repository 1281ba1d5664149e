# The functions that every folder's CMakeLists.txt calls.

set(ROWLOOM_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${ROWLOOM_GENERATED_DIR})

# Settings for code of ours. None of them reaches a host's targets.
function(rowloom_own_code target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers
    # GCC 12 reports overlapping copies inside std::string that cannot happen.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    # Scores must not depend on whether the compiler fused a multiply and an add.
    -ffp-contract=off
    $<$<BOOL:${ROWLOOM_WERROR}>:-Werror>)
endfunction()

# Compiles .proto files, named relative to `root`, into `target`.
function(rowloom_add_protos target root)
  foreach(proto IN LISTS ARGN)
    string(REGEX REPLACE "\\.proto$" ".pb" stem ${ROWLOOM_GENERATED_DIR}/${proto})
    add_custom_command(OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${root} --cpp_out ${ROWLOOM_GENERATED_DIR} ${root}/${proto}
      DEPENDS ${root}/${proto} VERBATIM)
    target_sources(${target} PRIVATE ${stem}.cc ${stem}.h)
    set_source_files_properties(${stem}.cc PROPERTIES COMPILE_OPTIONS -w)
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${ROWLOOM_GENERATED_DIR}>)
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
endfunction()

# Declares rowloom::<folder>. The floor check reads FLOOR, HEADERS and PROTOS from these calls.
#   FLOOR    the folder may include lower floors only
#   HEADERS  its files in include/rowloom
#   PROTOS   its files in proto/rowloom
#   PUBLIC   libraries that its headers show
#   PRIVATE  libraries that only its sources use
function(rowloom_add_library folder)
  cmake_parse_arguments(ARG "" "FLOOR" "HEADERS;PROTOS;SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(target rowloom_${folder})
  add_library(${target} STATIC ${ARG_SOURCES})
  add_library(rowloom::${folder} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${folder} POSITION_INDEPENDENT_CODE ON)
  rowloom_own_code(${target})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  if(ARG_PROTOS)
    list(TRANSFORM ARG_PROTOS PREPEND rowloom/)
    rowloom_add_protos(${target} ${PROJECT_SOURCE_DIR}/proto ${ARG_PROTOS})
  endif()
endfunction()
