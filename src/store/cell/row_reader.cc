#include "store/cell/row_reader.h"

#include <google/protobuf/message.h>

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "store/cell/fetch.h"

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
                     Defaults defaults, RowTest filter)
    : schema_(std::move(schema)), columns_(std::move(columns)), filter_(std::move(filter)) {
  const RecordType& type = schema_->type;
  if (schema_->id_field != 0) id_codec_.emplace(*type.FieldByNumber(schema_->id_field));
  for (const int index : columns_) {
    const ColumnSchema& column = schema_->columns[index];
    Part& part = parts_.emplace_back(Part{.column = column.name});
    if (defaults == Defaults::kImplied) continue;
    for (const int number : column.fields) {
      AppendDefault(*type.FieldByNumber(number), part.defaults);
    }
  }
}

void RowReader::StartRow(RowId id, std::string& wire) const {
  wire.clear();
  if (id_codec_.has_value()) id_codec_->Append(id, wire).IgnoreError();  // An int64 fits any id.
}

bool RowReader::AppendCell(size_t part, std::string_view value, std::string& wire,
                           bool& exists) const {
  std::string_view payload = value;
  if (std::string_view metadata; !ConsumeSized(payload, metadata)) return false;
  // A tombstone has no payload, so the metadata of most cells need not be parsed.
  if (StoredCell cell; payload.empty()) {
    if (!ParseCellValue(value, cell)) return false;
    if (cell.tombstone) return true;
  }
  exists |= part == 0;
  if (!parts_[part].defaults.empty()) wire.append(parts_[part].defaults);
  wire.append(payload);
  return true;
}

absl::Status RowReader::Read(const State& state, std::span<const RowId> ids, Visitor visit) const {
  RETURN_IF_ERROR(schema_->CheckUsable(state.tick));
  const RowTest filter = filter_;
  std::string wire;
  const auto assemble = [&](size_t index, std::span<const std::string_view> values) {
    if (values[0].empty()) return absl::OkStatus();
    size_t size = 0;
    for (const std::string_view value : values) size += value.size();
    wire.reserve(size);  // The cells' metadata leaves room for the id.
    StartRow(ids[index], wire);

    StoredCell first;
    if (!ParseCellValue(values[0], first)) return MalformedCell(ids[index]);
    bool exists = false;
    for (size_t part = 0; part < values.size(); ++part) {
      if (!values[part].empty() && !AppendCell(part, values[part], wire, exists)) {
        return MalformedCell(ids[index]);
      }
    }
    if (!exists) return absl::OkStatus();
    if (filter != nullptr) {
      ASSIGN_OR_RETURN(const bool passes, filter(wire));
      if (!passes) return absl::OkStatus();
    }
    return visit(index, first, wire);
  };
  const Admission admission = columns_.size() == 1 ? Admission::kAlways : Admission::kSometimes;
  return FetchCells(state, *schema_, ids, columns_, admission, assemble);
}

RowReader::Scanner::Scanner(const RowReader& reader, const State& state, RowId first, RowId last)
    : reader_(&reader),
      filter_(reader.filter_),
      usable_(reader.schema_->CheckUsable(state.tick)),
      cells_(*state.snapshot, *reader.schema_->home->space, first, last) {}

absl::StatusOr<bool> RowReader::Scanner::Next() {
  while (usable_.ok() && cells_.valid()) {
    absl::StatusOr<bool> found = ReadRow();
    if (!found.ok() || *found) return found;
  }
  return End();
}

absl::StatusOr<bool> RowReader::Scanner::Find(RowId id) {
  cells_.SkipTo(id);
  if (!usable_.ok() || !cells_.valid()) return End();
  return cells_.id() == id ? ReadRow() : false;
}

absl::StatusOr<bool> RowReader::Scanner::End() const {
  RETURN_IF_ERROR(usable_);
  RETURN_IF_ERROR(cells_.status());
  return false;
}

absl::StatusOr<bool> RowReader::Scanner::ReadRow() {
  const std::vector<Part>& parts = reader_->parts_;
  bool exists = false;
  id_ = cells_.id();
  reader_->StartRow(id_, wire_);
  for (; cells_.valid() && cells_.id() == id_; cells_.Next()) {
    const size_t part = std::ranges::find(parts, cells_.column(), &Part::column) - parts.begin();
    if (part < parts.size() && !reader_->AppendCell(part, cells_.value(), wire_, exists)) {
      return MalformedCell(id_);
    }
  }
  // A failure may have cut this row short.
  if (!cells_.valid()) RETURN_IF_ERROR(cells_.status());
  if (!exists) return false;
  return filter_ == nullptr ? true : filter_(wire_);
}

absl::Status ParseRow(RowId id, std::string_view wire, google::protobuf::Message& row) {
  const bool parsed = wire.size() <= INT32_MAX &&
                      row.ParsePartialFromArray(wire.data(), static_cast<int>(wire.size()));
  return parsed ? absl::OkStatus() : MalformedCell(id);
}

}  // namespace rowloom::store
