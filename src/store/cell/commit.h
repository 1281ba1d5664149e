// The one function that decides what a write does to a cell. Puts, deletes and loads all use it.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "store/cell/cell.h"

namespace rowloom::store {

struct Mutation {
  enum class Kind {
    kPut,     // The payload replaces the cell's.
    kPatch,   // The payload's fields replace those of the cell, and `cleared` ones go.
    kDelete,  // A tombstone replaces the cell, even an absent one.
    kPurge,   // The cell goes, and leaves no tombstone.
  };

  Kind kind = Kind::kPut;
  std::string_view payload;
  std::span<const int> cleared;
};

// Every part that is set must hold.
struct Guard {
  bool absent = false;         // Never written, or deleted.
  bool never_written = false;  // Not even deleted.
  std::optional<uint64_t> version;
  std::optional<std::string> payload;
  // Greater than the cell's, if that has one. The cell then takes it.
  std::optional<uint64_t> source_version;
  std::optional<int64_t> written_before;  // Also holds for a cell that was never written.
};

// Whether the cell has seen the guard's source version, or a later one.
inline bool IsSuperseded(const Guard& guard, const std::optional<StoredCell>& old) {
  return guard.source_version.has_value() && old.has_value() &&
         old->source_version >= guard.source_version;
}

// What a changed cell records of its commit.
struct Stamp {
  uint64_t version = 0;
  int64_t write_time = 0;
};

enum class Outcome : uint8_t { kAdded, kChanged, kDeleted, kUnchanged, kRefused, kMalformed };

// Whether followers must hear of it.
inline bool IsChange(Outcome outcome) { return outcome <= Outcome::kDeleted; }

// Sets `value` to the cell's new bytes, unless the outcome is kRefused or kMalformed. After
// kUnchanged they keep the cell's version and carry the new write time, so that the write still
// beats older data. After a purge they are empty.
Outcome CommitCell(const std::optional<StoredCell>& old, const Mutation& mutation,
                   const Guard& guard, const Stamp& stamp, std::string& value);

}  // namespace rowloom::store
