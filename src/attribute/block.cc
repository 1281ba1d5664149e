#include "attribute/block.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "attribute/column.h"
#include "attribute/column_builder.h"

namespace rowloom::attribute {
namespace {

struct Footer {
  uint32_t rows;
  uint32_t columns;
};

struct LazyColumn {
  std::once_flag once;
  absl::StatusOr<Column> column;
};

}  // namespace

struct Block::Data {
  CheckedFile bytes;
  uint32_t rows = 0;
  std::span<const ColumnHeader> headers;
  std::vector<LazyColumn> columns;
};

absl::StatusOr<Block> Block::Open(const CheckedFile& bytes) {
  // In a block that is too short these offsets wrap around, and the reads refuse them.
  const uint64_t footer_offset = bytes.size() - sizeof(Footer);
  ASSIGN_OR_RETURN(const std::span<const Footer> footer, bytes.ReadArray<Footer>(footer_offset, 1));
  const auto [rows, columns] = footer.front();
  ASSIGN_OR_RETURN(
      const std::span<const ColumnHeader> headers,
      bytes.ReadArray<ColumnHeader>(footer_offset - columns * sizeof(ColumnHeader), columns));
  return Block(
      std::make_shared<Data>(Data{bytes, rows, headers, std::vector<LazyColumn>(columns)}));
}

uint32_t Block::rows() const { return data_->rows; }

absl::StatusOr<const Column*> Block::column(const Field& field) const {
  const auto header = std::ranges::find(data_->headers, static_cast<uint32_t>(field.number),
                                        &ColumnHeader::field_number);
  if (header == data_->headers.end() || static_cast<FieldKind>(header->field_kind) != field.kind) {
    return FailedPrecondition("field ", Quoted(field.name), " was not stored as an attribute");
  }
  LazyColumn& lazy = data_->columns[header - data_->headers.begin()];
  std::call_once(lazy.once, [&] { lazy.column = Column::Open(data_->bytes, *header, rows()); });
  if (!lazy.column.ok()) return lazy.column.status();
  return &*lazy.column;
}

BlockBuilder::BlockBuilder(std::span<const Field* const> fields) : reader_(fields) {
  columns_.reserve(fields.size());
  for (const Field* field : fields) columns_.emplace_back(*field);
}

BlockBuilder::BlockBuilder(BlockBuilder&&) noexcept = default;
BlockBuilder& BlockBuilder::operator=(BlockBuilder&&) noexcept = default;
BlockBuilder::~BlockBuilder() = default;

absl::Status BlockBuilder::Add(uint32_t row, std::string_view wire) {
  RETURN_IF_ERROR(reader_.Read(wire));
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].Add(row, reader_.values(i));
  return absl::OkStatus();
}

absl::Status BlockBuilder::AddBlock(const Block& block,
                                    absl::FunctionRef<uint32_t(uint32_t)> new_row) {
  std::vector<uint32_t> new_rows(block.rows());
  for (uint32_t row = 0; row < new_rows.size(); ++row) new_rows[row] = new_row(row);
  for (ColumnBuilder& builder : columns_) {
    ASSIGN_OR_RETURN(const Column* column, block.column(builder.field()));
    builder.AddColumn(*column, new_rows);
  }
  return absl::OkStatus();
}

void BlockBuilder::Renumber(absl::FunctionRef<uint32_t(uint32_t)> new_row) {
  for (ColumnBuilder& column : columns_) column.Renumber(new_row);
}

absl::StatusOr<BlockBuilder::Extent> BlockBuilder::Write(uint32_t rows, CheckedFileWriter& out) && {
  out.Align(alignof(ColumnHeader));
  const uint64_t start = out.size();
  std::string directory;
  for (ColumnBuilder& column : columns_) {
    ASSIGN_OR_RETURN(const ColumnHeader header, std::move(column).Write(rows, start, out));
    AppendFixed(directory, header);
  }
  AppendFixed(directory, Footer{rows, static_cast<uint32_t>(columns_.size())});
  out.Align(alignof(ColumnHeader));
  out.Append(directory);
  return Extent{start, out.size() - start};
}

absl::StatusOr<Block> BlockBuilder::Build(uint32_t rows) && {
  CheckedFileWriter out;
  RETURN_IF_ERROR(std::move(*this).Write(rows, out).status());
  ASSIGN_OR_RETURN(const CheckedFile bytes, out.Finish());
  return Block::Open(bytes);
}

}  // namespace rowloom::attribute
