// Where everything is, in a database's folder and in its engine.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/strings.h"

namespace rowloom::store {

// Locked by the process that holds the database, and names it. The first file to be created.
inline constexpr std::string_view kOwnerFile = "rowloom.owner";
// Holds the format version. The last file to be created.
inline constexpr std::string_view kFormatFile = "rowloom.format";
inline constexpr std::string_view kEngineFolder = "store";
// Files of loads under way. Emptied at each open.
inline constexpr std::string_view kScratchFolder = "scratch";

inline constexpr std::string_view kMetaSpace = "default";
inline constexpr std::string_view kLogSpace = "log";
inline std::string TableSpace(uint32_t number) { return Concat("table-", number); }

// The first byte of each key in the meta space.
enum class MetaKey : char {
  kEpoch = 'e',   // Then its first sequence, big-endian. The value is the epoch, little-endian.
  kSchema = 's',  // Then the table's name. The value is a StoredSchema.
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

}  // namespace rowloom::store
