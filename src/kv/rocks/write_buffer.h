// A write buffer for RocksDB that keeps no order until a scan or a flush asks for one.
//
// A skip list pays a dozen cache misses for each write to a random key, which is most of a commit.
// Here a write goes into a hash table, which serves point reads. Whoever next needs the order sorts
// the new entries and adds them to RocksDB's own skip list, where neighbours share their misses. So
// a scan after many writes waits for that, while writers do not.

#pragma once

#include <rocksdb/memtablerep.h>

#include <cstddef>
#include <memory>

namespace rowloom::kv {

// For buffers of about this size, bytewise keys, one writer at a time, and no prefix extractor.
std::shared_ptr<rocksdb::MemTableRepFactory> NewWriteBufferFactory(size_t buffer_bytes);

}  // namespace rowloom::kv
