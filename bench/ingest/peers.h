// Other ways to get a file into a keyed store. Each ends with its rows durable, in a new folder.

#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "base/files.h"

namespace rowloom::ingest_bench {

// The same for two stores that hold the same rows, whatever their order.
struct Digest {
  bool operator==(const Digest&) const = default;
  void Add(const google::protobuf::Message& row);

  uint64_t rows = 0;
  uint64_t hash = 0;
};

// Both parse on every core, write RocksDB batches with no write-ahead log, and flush at the end.
// `prototype` has its id in field 1.
absl::Status LoadJsonWithProtobuf(const Path& file, const google::protobuf::Message& prototype,
                                  const Path& folder);
absl::Status LoadUsersWithLibcsv(const Path& file, const Path& folder);
absl::StatusOr<Digest> DigestOfRocksDb(const Path& folder,
                                       const google::protobuf::Message& prototype);

// Whether the duckdb command is on the PATH.
bool HasDuckDb();
// Into a table with a primary key.
absl::Status LoadUsersWithDuckDb(const Path& file, const Path& folder);
absl::Status ExportUsersFromDuckDb(const Path& folder, const Path& json_file);

}  // namespace rowloom::ingest_bench
