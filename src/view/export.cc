// A view's documents as JSON, CSV or TSV.

#include <algorithm>
#include <optional>
#include <ostream>

#include "base/status.h"
#include "format/csv_writer.h"
#include "format/json_writer.h"
#include "rowloom/view.h"
#include "view/table_feed.h"

namespace rowloom {
namespace {

constexpr size_t kWriteSize = size_t{256} << 10;

format::JsonWriter NewJsonWriter(const view::TableFeed& feed) {
  const int id_field = feed.rows().schema().id_field;
  std::vector<const Field*> fields(feed.fields().begin(), feed.fields().end());
  std::ranges::sort(fields, {}, [&](const Field* field) {
    return field->number == id_field ? 0 : field->number;
  });
  using IdField = format::JsonWriter::IdField;
  return {feed.type(), fields, id_field == 0 ? IdField::kNone : IdField::kFirst};
}

}  // namespace

absl::StatusOr<std::string> ViewHandle::GetJson(RowId id, const ReadOptions& options) const {
  ASSIGN_OR_RETURN(absl::Cord wire, GetBytes(id, options));
  std::string json;
  RETURN_IF_ERROR(NewJsonWriter(*feed_).Append(id, ToStd(wire.Flatten()), json));
  return json;
}

absl::StatusOr<uint64_t> ViewHandle::Export(std::ostream& out, const ScanOptions& options) const {
  return Export(out, ExportFormat::kJsonLines, options);
}

absl::StatusOr<uint64_t> ViewHandle::Export(std::ostream& out, ExportFormat format,
                                            const ScanOptions& options) const {
  format::JsonWriter json = NewJsonWriter(*feed_);
  std::optional<format::CsvWriter> csv;
  std::string lines;
  if (format != ExportFormat::kJsonLines) {
    csv.emplace(json, format == ExportFormat::kCsv ? ',' : '\t').AppendHeader(lines);
    lines.push_back('\n');
  }
  uint64_t rows = 0;
  const auto write = [&] {
    out.write(lines.data(), std::ssize(lines)).flush();
    lines.clear();
    return out.good() ? absl::OkStatus() : Unavailable("cannot write the export");
  };
  absl::Status status;
  const auto add_line = [&](RowId id, std::string_view wire) {
    status = csv ? csv->Append(id, wire, lines) : json.Append(id, wire, lines);
    lines.push_back('\n');
    ++rows;
    if (status.ok() && lines.size() >= kWriteSize) status = write();
    return status.ok();
  };
  RETURN_IF_ERROR(ScanBytes(add_line, options));
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(write());
  return rows;
}

}  // namespace rowloom
