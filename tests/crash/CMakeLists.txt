# The program that the test kills.
add_executable(crash_victim ledger.cc victim.cc)
rowloom_own_code(crash_victim)
target_link_libraries(crash_victim PRIVATE test_support rowloom::store)

rowloom_add_test(crash SOURCES crash_test.cc faulty_disk.cc ledger.cc
  LINK rowloom::store rowloom::kv ${ROWLOOM_ROCKSDB})
target_compile_definitions(crash_test PRIVATE CRASH_VICTIM="$<TARGET_FILE:crash_victim>")
add_dependencies(crash_test crash_victim)
