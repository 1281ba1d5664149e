# Finds every library that Rowloom links. The installed package reads this file too, because a
# static library hands its dependencies on to the host's link line.

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(RocksDB REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

# The shared RocksDB is position-independent and carries its own compression libraries.
set(ROWLOOM_ROCKSDB
  $<IF:$<TARGET_EXISTS:RocksDB::rocksdb-shared>,RocksDB::rocksdb-shared,RocksDB::rocksdb>)

# Protobuf 22 and later need their own config file; Debian's 3.21 has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()

# Declares rowloom_dep::<name> for a library that ships no CMake package.
function(rowloom_find_library name header)
  if(TARGET rowloom_dep::${name})
    return()
  endif()
  find_path(ROWLOOM_${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(ROWLOOM_${name}_LIBRARY ${name} REQUIRED)
  add_library(rowloom_dep::${name} UNKNOWN IMPORTED)
  set_target_properties(rowloom_dep::${name} PROPERTIES
    IMPORTED_LOCATION ${ROWLOOM_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${ROWLOOM_${name}_INCLUDE_DIR})
endfunction()

rowloom_find_library(archive archive.h)
rowloom_find_library(expat expat.h)
rowloom_find_library(stemmer libstemmer.h)
rowloom_find_library(xxhash xxhash.h)
rowloom_find_library(zstd zstd.h)
