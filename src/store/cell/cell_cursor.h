#pragma once

#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "base/status.h"
#include "kv/engine.h"
#include "store/cell/cell.h"

namespace rowloom::store {

// Walks the cells of the rows from `first` to `last`, in key order. Must not outlive its snapshot.
class CellCursor {
 public:
  CellCursor(const kv::Snapshot& snapshot, const kv::Space& table, RowId first = 0, RowId last = -1)
      : cursor_(snapshot.Scan(table, RowRange(first, last))) {}

  // False past the end, and after a failure; status() tells which.
  bool valid() const { return cursor_->valid() && cursor_->key().size() > kCellKeyPrefixSize; }
  absl::Status status() const {
    return cursor_->valid() && !valid() ? DataLoss("a cell's key is malformed") : cursor_->status();
  }

  RowId id() const { return static_cast<RowId>(LoadBigEndian64(cursor_->key().data())); }
  std::string_view column() const { return cursor_->key().substr(kCellKeyPrefixSize); }
  std::string_view value() const { return cursor_->value(); }

  void Next() { cursor_->Next(); }

  // Moves forward to the first row that is not before `target`.
  void SkipTo(RowId target) {
    constexpr int kStepsWorthASeek = 16;
    for (int steps = 0; valid() && KeyOrder(id()) < KeyOrder(target); ++steps) {
      if (steps == kStepsWorthASeek) return cursor_->Seek(CellKey(target, ""));
      Next();
    }
  }

 private:
  std::unique_ptr<kv::Cursor> cursor_;
};

}  // namespace rowloom::store
