// The two coordinates of all data in Rowloom: which row, and where in the change log.

#pragma once

#include <cstdint>

namespace rowloom {

// Any 64-bit value is a legal id. In key order, negative ids come last.
using RowId = int64_t;

// A point in a database's change log: the state after commit number `sequence`. Sequences are
// shared by the database's tables, and only ever grow. `epoch` names the history that the point
// belongs to, so a position from another database, or from before a rewind, is recognised.
//
// Position{} is the start of every log.
struct Position {
  uint64_t epoch = 0;
  uint64_t sequence = 0;

  friend bool operator==(const Position&, const Position&) = default;
};

}  // namespace rowloom
