// A view's documents as JSON.

#include <algorithm>
#include <ostream>

#include "base/status.h"
#include "format/json_writer.h"
#include "rowloom/view.h"
#include "view/table_feed.h"

namespace rowloom {
namespace {

constexpr size_t kWriteSize = size_t{256} << 10;

format::JsonWriter NewJsonWriter(const view::TableFeed& feed) {
  const int id_field = feed.rows().schema().id_field;
  std::vector<const Field*> fields(feed.fields().begin(), feed.fields().end());
  std::ranges::stable_partition(fields,
                                [&](const Field* field) { return field->number == id_field; });
  using IdField = format::JsonWriter::IdField;
  return {feed.type(), fields, id_field == 0 ? IdField::kNone : IdField::kFirst};
}

}  // namespace

absl::StatusOr<std::string> ViewHandle::GetJson(RowId id, const ReadOptions& options) const {
  std::string json;
  RETURN_IF_ERROR(feed_->Get(id, options, [&](const Document& document) {
    return NewJsonWriter(*feed_).Append(id, document.wire, json);
  }));
  return json;
}

absl::StatusOr<uint64_t> ViewHandle::Export(std::ostream& out, const ScanOptions& options) const {
  format::JsonWriter writer = NewJsonWriter(*feed_);
  std::string lines;
  uint64_t rows = 0;
  const auto write = [&] {
    out.write(lines.data(), std::ssize(lines)).flush();
    lines.clear();
    return out.good() ? absl::OkStatus() : Unavailable("cannot write the export");
  };
  RETURN_IF_ERROR(feed_->Scan(options, [&](const Document& document) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(writer.Append(document.id, document.wire, lines));
    lines.push_back('\n');
    ++rows;
    if (lines.size() >= kWriteSize) RETURN_IF_ERROR(write());
    return true;
  }));
  RETURN_IF_ERROR(write());
  return rows;
}

}  // namespace rowloom
