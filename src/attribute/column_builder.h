#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "attribute/column.h"
#include "attribute/key_set.h"
#include "base/checked_file.h"
#include "rowloom/record.h"

namespace rowloom::attribute {

// Does for one field what BlockBuilder does for all.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(const Field& field) : field_(&field) {}

  const Field& field() const { return *field_; }

  void Add(uint32_t row, std::span<const Value> values);
  // `new_rows` has an entry for each row of the column's block.
  void AddColumn(const Column& column, std::span<const uint32_t> new_rows);
  void Renumber(absl::FunctionRef<uint32_t(uint32_t)> new_row);

  // The block starts at `block_start` in `out`.
  absl::StatusOr<ColumnHeader> Write(uint32_t rows, uint64_t block_start,
                                     CheckedFileWriter& out) &&;

 private:
  struct Entry {
    uint32_t row;
    uint32_t code;
  };

  // A value whose key, which ends here in waiting_keys_, has yet to be given its code.
  struct Waiting {
    uint32_t row;
    size_t key_end;
  };

  void AddWaiting();

  const Field* field_;
  KeySet keys_;
  std::vector<Entry> entries_;
  std::vector<Waiting> waiting_;
  std::string waiting_keys_;
};

}  // namespace rowloom::attribute
