#include "store/cell/row_reader.h"

#include <google/protobuf/message.h>

#include <algorithm>
#include <utility>

#include "absl/container/fixed_array.h"
#include "base/status.h"

namespace rowloom::store {
namespace {

// The default of a field without presence is zero bytes in every wire type.
void AppendDefault(const Field& field, std::string& out) {
  const record::FieldCodec codec(field);
  if (field.repeated || codec.has_presence()) return;
  record::AppendTag(out, field.number, codec.wire_type());
  switch (codec.wire_type()) {
    case record::WireType::kFixed64: out.append(8, '\0'); break;
    case record::WireType::kFixed32: out.append(4, '\0'); break;
    default: out.push_back('\0');
  }
}

}  // namespace

RowReader::RowReader(std::shared_ptr<const Schema> schema, std::vector<int> columns,
                     Defaults defaults)
    : schema_(std::move(schema)), columns_(std::move(columns)) {
  const RecordType& type = schema_->type;
  if (schema_->id_field != 0) id_codec_.emplace(*type.FieldByNumber(schema_->id_field));
  for (const int index : columns_) {
    const ColumnSchema& column = schema_->columns[index];
    Part& part = parts_.emplace_back(Part{.column = column.name});
    if (defaults == Defaults::kImplied) continue;
    for (const int number : column.fields)
      AppendDefault(*type.FieldByNumber(number), part.defaults);
  }
}

void RowReader::StartRow(RowId id, std::string& wire) const {
  wire.clear();
  if (id_codec_.has_value()) id_codec_->Append(id, wire).IgnoreError();  // An int64 fits any id.
}

bool RowReader::AppendCell(size_t part, std::string_view value, std::string& wire,
                           std::optional<uint64_t>& version) const {
  StoredCell cell;
  if (!ParseCellValue(value, cell)) return false;
  if (cell.tombstone) return true;
  if (part == 0) version = cell.version;
  wire.append(parts_[part].defaults).append(cell.payload);
  return true;
}

absl::StatusOr<std::optional<uint64_t>> RowReader::Read(const kv::Snapshot& snapshot, RowId id,
                                                        std::string& wire) const {
  absl::FixedArray<std::string, 8> keys(parts_.size());
  for (size_t i = 0; i < parts_.size(); ++i) AppendCellKey(keys[i], id, parts_[i].column);
  const absl::FixedArray<std::string_view, 8> views(keys.begin(), keys.end());

  StartRow(id, wire);
  std::optional<uint64_t> version;
  RETURN_IF_ERROR(
      snapshot.Get(*schema_->home->space, views, [&](size_t part, std::string_view value) {
        return AppendCell(part, value, wire, version) ? absl::OkStatus() : MalformedCell(id);
      }));
  return version;
}

RowReader::Scanner::Scanner(const RowReader& reader, const kv::Snapshot& snapshot, RowId first,
                            RowId last)
    : reader_(&reader), cells_(snapshot, *reader.schema_->home->space, first, last) {}

absl::StatusOr<bool> RowReader::Scanner::Next() {
  const std::vector<Part>& parts = reader_->parts_;
  std::optional<uint64_t> version;
  while (!version.has_value() && cells_.valid()) {
    id_ = cells_.id();
    reader_->StartRow(id_, wire_);
    for (; cells_.valid() && cells_.id() == id_; cells_.Next()) {
      const size_t part = std::ranges::find(parts, cells_.column(), &Part::column) - parts.begin();
      if (part < parts.size() && !reader_->AppendCell(part, cells_.value(), wire_, version)) {
        return MalformedCell(id_);
      }
    }
  }
  // A failure may have cut this row short.
  if (!cells_.valid()) RETURN_IF_ERROR(cells_.status());
  return version.has_value();
}

absl::Status ParseRow(RowId id, std::string_view wire, google::protobuf::Message& row) {
  const bool parsed = wire.size() <= INT32_MAX &&
                      row.ParsePartialFromArray(wire.data(), static_cast<int>(wire.size()));
  return parsed ? absl::OkStatus() : MalformedCell(id);
}

}  // namespace rowloom::store
