// A workbook is a zip archive of XML files, its parts.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct archive;
struct XML_ParserStruct;

namespace rowloom::format {

// Names of elements and attributes come without their namespace's prefix.
class XmlHandler {
 public:
  class Attributes {
   public:
    explicit Attributes(const char** pairs) : pairs_(pairs) {}
    // Empty if there is none.
    std::string_view operator[](std::string_view name) const;

   private:
    const char** pairs_;
  };

  virtual ~XmlHandler() = default;

  virtual absl::Status Start(std::string_view element, Attributes attributes) = 0;
  // `text` is what came since the last tag.
  virtual absl::Status End(std::string_view /*element*/, std::string_view /*text*/) {
    return absl::OkStatus();
  }
};

// Inflates and parses one part, a piece at a time.
class XmlPart {
 public:
  // The part may inflate to `max_bytes`. NotFound if there is none. `zip` and `handler` must
  // outlive the result.
  static absl::StatusOr<std::unique_ptr<XmlPart>> Open(std::string_view zip,
                                                       const std::string& path, uint64_t max_bytes,
                                                       XmlHandler& handler);

  XmlPart(const XmlPart&) = delete;
  XmlPart& operator=(const XmlPart&) = delete;
  ~XmlPart();

  // Hands the next piece to the handler. False after the last.
  absl::StatusOr<bool> Advance();

 private:
  XmlPart(std::string path, uint64_t max_bytes, XmlHandler& handler);

  // After the first failure the handler hears nothing more.
  void Check(absl::Status status);
  absl::Status TooLarge() const;

  std::string path_;
  uint64_t max_bytes_;
  XmlHandler& handler_;
  archive* zip_;
  XML_ParserStruct* xml_;
  uint64_t bytes_ = 0;
  int depth_ = 0;
  std::string text_;
  absl::Status failure_;
};

absl::Status DamagedWorkbook(std::string_view cause);
absl::Status SheetCellTooLarge();

}  // namespace rowloom::format
