#include "format/xlsx_parts.h"

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>

#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "base/status.h"
#include "format/limits.h"

namespace rowloom::format {
namespace {

constexpr int kMaxXmlDepth = 64;

std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

absl::Status ZipError(archive* zip) {
  const char* cause = archive_error_string(zip);
  return DamagedWorkbook(cause != nullptr ? cause : "cut off");
}

}  // namespace

absl::Status DamagedWorkbook(std::string_view cause) {
  return InvalidArgument("the workbook is damaged (", cause, "); fetch or save it again");
}

absl::Status SheetCellTooLarge() {
  return InvalidArgument("a cell is over ", kMaxSheetCellBytes >> 10, " KiB, which is the limit");
}

std::string_view XmlHandler::Attributes::operator[](std::string_view name) const {
  for (const char* const* pair = pairs_; *pair != nullptr; pair += 2) {
    if (LocalName(pair[0]) == name) return pair[1];
  }
  return {};
}

XmlPart::XmlPart(std::string path, uint64_t max_bytes, XmlHandler& handler)
    : path_(std::move(path)),
      max_bytes_(max_bytes),
      handler_(handler),
      zip_(archive_read_new()),
      xml_(XML_ParserCreate(nullptr)) {
  XML_SetUserData(xml_, this);
  XML_SetStartElementHandler(xml_, [](void* self, const char* name, const char** attributes) {
    auto& part = *static_cast<XmlPart*>(self);
    part.text_.clear();
    if (++part.depth_ > kMaxXmlDepth) part.Check(DamagedWorkbook("its XML nests too deep"));
    if (!part.failure_.ok()) return;
    part.Check(part.handler_.Start(LocalName(name), XmlHandler::Attributes(attributes)));
  });
  XML_SetEndElementHandler(xml_, [](void* self, const char* name) {
    auto& part = *static_cast<XmlPart*>(self);
    --part.depth_;
    if (part.failure_.ok()) part.Check(part.handler_.End(LocalName(name), part.text_));
    part.text_.clear();
  });
  XML_SetCharacterDataHandler(xml_, [](void* self, const char* text, int size) {
    auto& part = *static_cast<XmlPart*>(self);
    part.text_.append(text, size);
    if (part.text_.size() > kMaxSheetCellBytes) part.Check(SheetCellTooLarge());
  });
  // No spreadsheet writes one, and its entities could expand without bound.
  XML_SetStartDoctypeDeclHandler(xml_, [](void* self, const char*, const char*, const char*, int) {
    static_cast<XmlPart*>(self)->Check(DamagedWorkbook("its XML declares a document type"));
  });
}

XmlPart::~XmlPart() {
  XML_ParserFree(xml_);
  archive_read_free(zip_);
}

absl::StatusOr<std::unique_ptr<XmlPart>> XmlPart::Open(std::string_view zip,
                                                       const std::string& path, uint64_t max_bytes,
                                                       XmlHandler& handler) {
  std::unique_ptr<XmlPart> part(new XmlPart(path, max_bytes, handler));
  archive_read_support_format_zip_seekable(part->zip_);
  if (archive_read_open_memory(part->zip_, zip.data(), zip.size()) != ARCHIVE_OK) {
    return ZipError(part->zip_);
  }
  while (true) {
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(part->zip_, &entry);
    if (result == ARCHIVE_EOF) return NotFound("the workbook lacks its part ", Quoted(path));
    if (result < ARCHIVE_WARN) return ZipError(part->zip_);
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || !absl::EqualsIgnoreCase(name, path)) continue;
    if (std::cmp_greater(archive_entry_size(entry), max_bytes)) return part->TooLarge();
    return part;
  }
}

absl::StatusOr<bool> XmlPart::Advance() {
  std::array<char, size_t{16} << 10> piece;
  const la_ssize_t size = archive_read_data(zip_, piece.data(), piece.size());
  if (size < 0) return ZipError(zip_);
  bytes_ += size;
  if (bytes_ > max_bytes_) return TooLarge();
  if (XML_Parse(xml_, piece.data(), static_cast<int>(size), size == 0 ? 1 : 0) != XML_STATUS_OK) {
    RETURN_IF_ERROR(failure_);
    return DamagedWorkbook(Concat(Quoted(path_), ": ", XML_ErrorString(XML_GetErrorCode(xml_))));
  }
  return size > 0;
}

void XmlPart::Check(absl::Status status) {
  if (status.ok() || !failure_.ok()) return;
  failure_ = std::move(status);
  XML_StopParser(xml_, XML_FALSE);
}

absl::Status XmlPart::TooLarge() const {
  return InvalidArgument(Quoted(path_), " inflates to over ", max_bytes_ >> 20,
                         " MiB, which is the limit for this workbook; save it as CSV");
}

}  // namespace rowloom::format
