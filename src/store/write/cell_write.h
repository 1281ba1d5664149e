#pragma once

#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "rowloom/position.h"
#include "store/cell/commit.h"
#include "store/schema/schema.h"

namespace rowloom::store {

// One write to one cell, ready to commit.
struct CellWrite {
  // Every column that the table has at the moment of the commit.
  static constexpr int kAllColumns = -1;

  const Schema* table = nullptr;  // Any version of it.
  RowId id = 0;
  int column = 0;
  Mutation::Kind kind = Mutation::Kind::kPut;
  std::string payload;
  std::vector<int> cleared;
  Guard guard;
  bool silent = false;
  bool skip_if_refused = false;  // Otherwise a refusal fails its whole request.
};

using CellWrites = absl::InlinedVector<CellWrite, 1>;

}  // namespace rowloom::store
