#pragma once

#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "store/cell/row_cache.h"
#include "store/state.h"

namespace rowloom::store {

// Takes the stored values of one row's cells, in the order of the columns that were asked for. An
// empty value means that there is no such cell.
using CellsVisitor =
    absl::FunctionRef<absl::Status(size_t index, std::span<const std::string_view> values)>;

// Visits each of the rows in order, from the row cache where it can, and fills the cache with the
// rest. The columns are distinct.
absl::Status FetchCells(const State& state, const Schema& table, std::span<const RowId> ids,
                        std::span<const int> columns, Admission admission, CellsVisitor visit);

}  // namespace rowloom::store
