#include "format/csv_writer.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "format/csv_cells.h"
#include "format/scalar.h"

namespace rowloom::format {
namespace {

// True if `text` would come back as something else without quotes. A reader finds the delimiter
// for itself, so each that it might choose counts.
bool NeedsQuotes(std::string_view text) {
  const auto is_special = [](char c) {
    return c == '"' || c == ',' || c == ';' || c == '|' || c == '\t' || c == '\r' || c == '\n';
  };
  return text.empty() || text.front() == ' ' || text.back() == ' ' ||
         std::ranges::any_of(text, is_special) ||
         ParseScalar(text, Notation::kPlain).traits != trait::kText;
}

void AppendTextCell(std::string_view text, std::string& out) {
  if (NeedsFormulaGuard(text)) return AppendQuotedCell("'", text, out);
  if (NeedsQuotes(text)) return AppendQuotedCell("", text, out);
  out += text;
}

bool IsJsonColumn(const Field& field) {
  return field.repeated || field.kind == FieldKind::kMessage ||
         field.name.ends_with(kJsonColumnSuffix);
}

}  // namespace

CsvWriter::CsvWriter(JsonWriter values, char delimiter)
    : values_(std::move(values)), delimiter_(delimiter) {}

void CsvWriter::AppendHeader(std::string& out) const {
  AppendTextCell(values_.id_name(), out);
  for (const Field* field : values_.fields()) {
    out += delimiter_;
    AppendTextCell(Concat(field->name, IsJsonColumn(*field) ? kJsonColumnSuffix : ""), out);
  }
}

absl::Status CsvWriter::Append(RowId id, std::string_view wire, std::string& out) {
  RETURN_IF_ERROR(values_.Split(id, wire, cells_));
  out += cells_.front().json;
  const std::span<const Field* const> fields = values_.fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const JsonWriter::Cell& cell = cells_[i + 1];
    out += delimiter_;
    if (cell.json.empty()) continue;
    if (IsJsonColumn(*fields[i])) {
      AppendQuotedCell("", cell.json, out);
    } else if (fields[i]->kind == FieldKind::kString) {
      AppendTextCell(cell.text, out);
    } else if (cell.json.starts_with('"')) {  // A name or base64, which has no escapes.
      AppendTextCell(cell.json.substr(1, cell.json.size() - 2), out);
    } else {
      out += cell.json;
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom::format
