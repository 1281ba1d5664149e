// Where everything is, in a database's folder and in its engine.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/strings.h"
#include "kv/engine.h"

namespace rowloom::store {

// Locked by the process that holds the database, and names it. The first file to be created.
inline constexpr std::string_view kOwnerFile = "rowloom.owner";
// Holds the format version. The last file to be created.
inline constexpr std::string_view kFormatFile = "rowloom.format";
inline constexpr std::string_view kEngineFolder = "store";
// Files of loads and copies under way. Emptied at each open.
inline constexpr std::string_view kScratchFolder = "scratch";

inline constexpr std::string_view kMetaSpace = "default";
inline constexpr std::string_view kLogSpace = "log";
inline std::string TableSpace(uint32_t number) { return Concat("table-", number); }

// The first byte of each key in the meta space.
enum class MetaKey : char {
  kConsumer = 'c',  // Then the table's name, 0, and its own. The value is its epoch and sequence.
  kEpoch = 'e',     // Then its first sequence, big-endian. The value is the epoch, little-endian.
  kSchema = 's',    // Then the table's name. The value is a StoredSchema.
  kErased = 'x',    // Then the table's name, 0, and the id, big-endian. The value is empty.
};

inline std::string EpochKey(uint64_t first_sequence) {
  std::string key(1, static_cast<char>(MetaKey::kEpoch));
  AppendBigEndian64(key, first_sequence);
  return key;
}

inline std::string EpochValue(uint64_t epoch) {
  std::string value;
  AppendFixed(value, epoch);
  return value;
}

inline std::string SchemaKey(std::string_view table) {
  return static_cast<char>(MetaKey::kSchema) + std::string(table);
}

// What all the table's keys of this kind start with.
inline std::string TablePrefix(MetaKey kind, std::string_view table) {
  return static_cast<char>(kind) + std::string(table) + '\0';
}

inline kv::KeyRange TableRange(MetaKey kind, std::string_view table) {
  return {TablePrefix(kind, table), static_cast<char>(kind) + std::string(table) + '\1'};
}

}  // namespace rowloom::store
