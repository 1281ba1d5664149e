# What `cmake --install` and CPack hand to a host.

include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rowloom)
list(TRANSFORM ROWLOOM_FOLDERS PREPEND rowloom_ OUTPUT_VARIABLE libraries)

install(TARGETS rowloom ${libraries} EXPORT rowloom-targets)
install(EXPORT rowloom-targets NAMESPACE rowloom:: DESTINATION ${config_dir})
install(DIRECTORY include/rowloom TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(ROWLOOM_BUILD_CLI)
  install(TARGETS rowloom_cli)
  install(TARGETS rowloom_verbs EXPORT rowloom-targets)
endif()

write_basic_package_version_file(${PROJECT_BINARY_DIR}/rowloom-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES cmake/rowloom-config.cmake cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/rowloom-config-version.cmake DESTINATION ${config_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git" "^${PROJECT_SOURCE_DIR}/build")
  include(CPack)
endif()
