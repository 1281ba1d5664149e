rowloom_add_library(kv FLOOR 1
  SOURCES memory_engine.cc rocks/engine.cc rocks/fence.cc rocks/instance.cc
          rocks/scrub.cc rocks/snapshot.cc rocks/write_buffer.cc
  PUBLIC rowloom::base absl::function_ref
  PRIVATE ${ROWLOOM_ROCKSDB})
