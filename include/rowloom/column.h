// Reading and writing single cells.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/rows.h"

namespace rowloom {

template <typename Row>
struct Cell : CellVersions {
  Row value;  // The column's fields, and the id field.
};

// The part of Column that does not depend on the row type.
class ColumnHandle : public WritesHandle {
 public:
  const std::string& name() const;

 private:
  friend class TableHandle;

  using WritesHandle::WritesHandle;
};

// A cheap, thread-safe handle. Its rows are the column's cells; rowloom/rows.h has Put, Patch,
// Delete and Scan.
template <typename Row>
class Column : public Writable<Row, ColumnHandle> {
 public:
  // NotFound if the cell was never written, or is deleted.
  absl::StatusOr<Cell<Row>> Get(RowId id, const ReadOptions& options = {}) const {
    Row value = this->NewRow();
    const auto versions = this->Read(id, options, row_traits::MessageOf(value));
    if (!versions.ok()) return versions.status();
    return Cell<Row>{*versions, std::move(value)};
  }

  // For each id its cell, or nullopt.
  absl::StatusOr<std::vector<std::optional<Cell<Row>>>> MultiGet(
      std::span<const RowId> ids, const ReadOptions& options = {}) const {
    std::vector<std::optional<Cell<Row>>> cells(ids.size());
    const auto place = [&](size_t i, const CellVersions& versions) -> auto& {
      return row_traits::MessageOf(cells[i].emplace(Cell<Row>{versions, this->NewRow()}).value);
    };
    if (absl::Status read = this->Read(ids, options, place); !read.ok()) return read;
    return cells;
  }

  // Reads the cell, or takes an empty one if it is absent, calls `edit(Row&)`, and writes the
  // result unless another writer came first, in which case it starts over. So `edit` may run more
  // than once. It returns nothing, or an absl::Status that calls the update off.
  template <typename Edit>
  absl::StatusOr<Position> Update(RowId id, Edit edit) const {
    while (true) {
      Row value = this->NewRow();
      WriteOptions unchanged = IfAbsent();
      const auto place = [&](size_t /*index*/, const CellVersions& versions) -> auto& {
        unchanged = IfVersion(versions.version);
        return row_traits::MessageOf(value);
      };
      if (absl::Status read = this->Read({&id, 1}, {}, place); !read.ok()) return read;
      if constexpr (std::is_void_v<std::invoke_result_t<Edit&, Row&>>) {
        edit(value);
      } else if (absl::Status edited = edit(value); !edited.ok()) {
        return edited;
      }
      absl::StatusOr<Position> at = this->Put(id, value, unchanged);
      if (!absl::IsAborted(at.status())) return at;
    }
  }

 private:
  template <typename>
  friend class Table;

  explicit Column(ColumnHandle column) : Writable<Row, ColumnHandle>(std::move(column)) {}
};

}  // namespace rowloom
