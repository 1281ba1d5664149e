// What each input format provides.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/status.h"
#include "format/tape.h"

namespace rowloom::format {

struct Place {
  std::string_view file;
  uint64_t line = 1;
};

// "videos.csv:12: ..."
template <typename... Pieces>
absl::Status BadInput(const Place& place, const Pieces&... pieces) {
  return InvalidArgument(place.file, ":", place.line, ": ", pieces...);
}

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
inline constexpr std::string_view kNotUtf8 =
    "the text is not UTF-8; pass --encoding with its name, such as gb18030 or windows-1252";

// Parses the records of one file. Thread-safe, so that its chunks can be parsed side by side.
class Parser {
 public:
  // Parse may load this many bytes past the end of its text.
  static constexpr size_t kPadding = 64;

  virtual ~Parser() = default;

  virtual char line_end() const = 0;
  virtual Notation notation() const = 0;
  // The size of the longest run of whole records at the front of `text`.
  virtual size_t WholeRecords(std::string_view text) const = 0;
  // `text` is whole records, the first of them at `place`.
  virtual absl::Status Parse(std::string_view text, Place place, TapeWriter& out) const = 0;
  // `text` is the last of the file, and `end` is where it stops. Fails if more had to follow.
  virtual absl::Status CheckEnd(std::string_view /*text*/, Place /*end*/) const {
    return absl::OkStatus();
  }
};

// Takes the first line off `text`, and returns it without its end.
inline std::string_view TakeLine(std::string_view& text, char line_end) {
  const std::string_view line = text.substr(0, text.find(line_end));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace rowloom::format
