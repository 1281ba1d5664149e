#include "store/cell/fetch.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/fixed_array.h"
#include "absl/container/inlined_vector.h"
#include "base/status.h"
#include "store/cell/cell.h"

namespace rowloom::store {
namespace {

// The lookups of this many rows overlap their waits for memory, and share a call to the engine.
constexpr size_t kRowsAtOnce = 32;
constexpr size_t kFewCells = 8;

// Sets packed[i] to the cells of ids[i].
absl::Status ReadFromEngine(const State& state, const Schema& table, std::span<const RowId> ids,
                            std::span<const int> columns, std::span<std::string> packed) {
  absl::FixedArray<std::string, kFewCells> keys(ids.size() * columns.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    AppendCellKey(keys[i], ids[i / columns.size()],
                  table.columns[columns[i % columns.size()]].name);
  }
  const absl::FixedArray<std::string_view, kFewCells> views(keys.begin(), keys.end());

  size_t next = 0;
  const auto pack_next = [&](std::string_view value) {
    PackCell(packed[next / columns.size()], columns[next % columns.size()], value);
    ++next;
  };
  RETURN_IF_ERROR(
      state.snapshot->Get(*table.home->space, views, [&](size_t index, std::string_view value) {
        while (next < index) pack_next("");
        pack_next(value);
        return absl::OkStatus();
      }));
  while (next < keys.size()) pack_next("");
  return absl::OkStatus();
}

absl::Status FetchFew(const State& state, const Schema& table, std::span<const RowId> ids,
                      size_t first_index, std::span<const int> columns, Admission admission,
                      CellsVisitor visit) {
  absl::FixedArray<PackedRow, kRowsAtOnce> cached(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    cached[i] = state.cache->Find(*table.home, ids[i], state.tick);
  }

  absl::FixedArray<std::string_view, kRowsAtOnce> all_values(ids.size() * columns.size());
  const auto values = [&](size_t i) {
    return std::span(all_values).subspan(i * columns.size(), columns.size());
  };
  absl::InlinedVector<size_t, kRowsAtOnce> missed;
  absl::InlinedVector<RowId, kRowsAtOnce> missed_ids;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (UnpackCells(cached[i].view(), columns, values(i))) continue;
    missed.push_back(i);
    missed_ids.push_back(ids[i]);
  }

  absl::FixedArray<std::string, 1> packed(missed.size());
  if (!missed.empty()) RETURN_IF_ERROR(ReadFromEngine(state, table, missed_ids, columns, packed));
  for (size_t i = 0; i < missed.size(); ++i) {
    state.cache->Fill(*table.home, missed_ids[i], state.tick, packed[i], admission);
    UnpackCells(packed[i], columns, values(missed[i]));
  }
  for (size_t i = 0; i < ids.size(); ++i) RETURN_IF_ERROR(visit(first_index + i, values(i)));
  return absl::OkStatus();
}

}  // namespace

absl::Status FetchCells(const State& state, const Schema& table, std::span<const RowId> ids,
                        std::span<const int> columns, Admission admission, CellsVisitor visit) {
  for (size_t first = 0; first < ids.size(); first += kRowsAtOnce) {
    const auto few = ids.subspan(first, std::min(kRowsAtOnce, ids.size() - first));
    RETURN_IF_ERROR(FetchFew(state, table, few, first, columns, admission, visit));
  }
  return absl::OkStatus();
}

}  // namespace rowloom::store
