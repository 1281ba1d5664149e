#include "ingest/reject_file.h"

#include <fcntl.h>

#include "absl/strings/escaping.h"
#include "base/status.h"
#include "format/json_text.h"

namespace rowloom::ingest {
namespace {

// JSON cannot hold bytes that are not UTF-8, so those go under another key.
void AppendTextMember(std::string_view key, const std::string& text, format::ByteBuffer& out) {
  const bool is_text = IsValidUtf8(text);
  out.Put(Concat("\"", key, is_text ? "" : "_base64", "\":"));
  format::AppendJsonString(is_text ? text : absl::Base64Escape(text), out);
}

}  // namespace

absl::Status RejectFile::Append(std::span<const format::RejectedRecord> records) {
  if (records.empty()) return absl::OkStatus();
  if (!file_) {
    ASSIGN_OR_RETURN(file_, File::Open(path_, O_WRONLY | O_CREAT | O_EXCL));
  }
  format::ByteBuffer lines;
  for (const format::RejectedRecord& record : records) {
    lines.Put('{');
    AppendTextMember("file", record.file, lines);
    lines.Put(Concat(",\"line\":", record.line, ","));
    AppendTextMember("reason", record.reason, lines);
    lines.Put(',');
    AppendTextMember("record", record.text, lines);
    lines.Put("}\n");
  }
  size_ += records.size();
  return file_->Write(lines.view());
}

absl::Status RejectFile::Sync() const {
  if (!file_) return absl::OkStatus();
  RETURN_IF_ERROR(file_->Sync());
  return SyncFolder(path_.has_parent_path() ? path_.parent_path() : ".");
}

}  // namespace rowloom::ingest
