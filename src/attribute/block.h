// An immutable block of attributes: a column for each field, over rows that count from 0.
//
//   the columns (see column.h) | a ColumnHeader each | rows (4) | columns (4)

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/checked_file.h"
#include "record/field_reader.h"
#include "rowloom/record.h"

namespace rowloom::attribute {

class Column;
class ColumnBuilder;

// A cheap, thread-safe value. A column is read and checked when it is first used.
class Block {
 public:
  // `bytes` is the slice of a file that BlockBuilder::Write reported.
  static absl::StatusOr<Block> Open(const CheckedFile& bytes);

  uint32_t rows() const;
  // Valid while any copy of the block lives. FailedPrecondition if it was built without the field.
  absl::StatusOr<const Column*> column(const Field& field) const;

 private:
  struct Data;

  explicit Block(std::shared_ptr<Data> data) : data_(std::move(data)) {}

  std::shared_ptr<Data> data_;
};

// For one thread. Builders share nothing.
class BlockBuilder {
 public:
  struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
  };
  static constexpr uint32_t kDrop = UINT32_MAX;

  // `fields` are distinct and pass rule::IsTestable. Their RecordType must outlive the builder.
  explicit BlockBuilder(std::span<const Field* const> fields);
  BlockBuilder(BlockBuilder&&) noexcept;
  BlockBuilder& operator=(BlockBuilder&&) noexcept;
  ~BlockBuilder();

  // Adds a document as a row. Each row is added once at most; ascending order is the fastest.
  absl::Status Add(uint32_t row, std::string_view wire);
  // Adds the rows of a block that has the same fields, each as `new_row(row)` unless that is kDrop.
  absl::Status AddBlock(const Block& block, absl::FunctionRef<uint32_t(uint32_t)> new_row);
  // Moves each row that was added to `new_row(row)`.
  void Renumber(absl::FunctionRef<uint32_t(uint32_t)> new_row);

  // Appends a block of rows 0 to `rows` - 1, and says where in `out` it lies. A row that was never
  // added has every field missing.
  absl::StatusOr<Extent> Write(uint32_t rows, CheckedFileWriter& out) &&;
  // The same, in memory.
  absl::StatusOr<Block> Build(uint32_t rows) &&;

 private:
  record::FieldReader reader_;
  std::vector<ColumnBuilder> columns_;
};

}  // namespace rowloom::attribute
