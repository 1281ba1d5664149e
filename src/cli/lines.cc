#include "cli/lines.h"

#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace rowloom::cli {

absl::Status ForEachLine(Terminal& terminal, const std::string& path,
                         absl::FunctionRef<absl::Status(std::string_view line)> visit) {
  constexpr size_t kLongestLine = size_t{64} << 20;
  const absl::StatusOr<Input> input = terminal.OpenInput(path);
  if (!input.ok()) return input.status();
  std::string line;
  char line_end = '\n';
  uint64_t number = 1;
  const auto placed = [&](const absl::Status& error) {
    return absl::Status(error.code(),
                        absl::StrCat(input->name, ":", number, ": ", error.message()));
  };
  std::string buffer(size_t{64} << 10, '\0');
  for (bool ended = false; !ended;) {
    const absl::StatusOr<size_t> size = input->read(buffer);
    if (!size.ok()) return size.status();
    ended = *size == 0;
    std::string_view rest = ended ? "\n" : std::string_view(buffer).substr(0, *size);
    for (size_t end = 0; (end = rest.find_first_of("\r\n")) != std::string_view::npos;) {
      line += rest.substr(0, end);
      const char previous_end = std::exchange(line_end, rest[end]);
      rest.remove_prefix(end + 1);
      if (previous_end == '\r' && line_end == '\n' && line.empty()) continue;
      const auto text = absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xef\xbb\xbf"));
      const absl::Status status =
          text.empty() ? absl::OkStatus() : visit({text.data(), text.size()});
      if (!status.ok()) return placed(status);
      line.clear();
      ++number;
    }
    line += rest;
    if (line.size() > kLongestLine) {
      return placed(absl::InvalidArgumentError("the line is over 64 MiB long"));
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom::cli
