#include "store/cell/cell.h"

#include "base/status.h"
#include "record/wire.h"

namespace rowloom::store {
namespace {

enum MetadataField { kVersion = 1, kSourceVersion = 2, kWriteTime = 3, kTombstone = 4 };

void AppendMetadata(std::string& out, MetadataField field, uint64_t value) {
  record::AppendTag(out, field, record::WireType::kVarint);
  AppendVarint(out, value);
}

}  // namespace

void AppendCellValue(std::string& out, const StoredCell& cell) {
  // Four varint fields stay far below 128 bytes, so their size is one byte.
  const size_t size_at = out.size();
  out.push_back(0);
  if (cell.version != 0) AppendMetadata(out, kVersion, cell.version);
  if (cell.source_version.has_value()) AppendMetadata(out, kSourceVersion, *cell.source_version);
  if (cell.write_time != 0) AppendMetadata(out, kWriteTime, ZigZag(cell.write_time));
  if (cell.tombstone) AppendMetadata(out, kTombstone, 1);
  out[size_at] = static_cast<char>(out.size() - size_at - 1);
  out.append(cell.payload);
}

bool ParseCellValue(std::string_view value, StoredCell& cell) {
  std::string_view metadata;
  if (!ConsumeSized(value, metadata)) return false;
  cell = {.payload = value};
  record::WireField field;
  while (!metadata.empty()) {
    if (!record::ConsumeField(metadata, field)) return false;
    switch (field.number) {
      case kVersion: cell.version = field.bits; break;
      case kSourceVersion: cell.source_version = field.bits; break;
      case kWriteTime: cell.write_time = UnZigZag(field.bits); break;
      case kTombstone: cell.tombstone = field.bits != 0; break;
      default: break;
    }
  }
  return true;
}

absl::Status MalformedCell(RowId id) { return DataLoss("a cell of row ", id, " is malformed"); }

}  // namespace rowloom::store
