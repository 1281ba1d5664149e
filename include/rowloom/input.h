// The bytes that an import or a put reads.

#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace rowloom {

// Read once, from front to back, by one thread at a time.
struct Input {
  std::string name;  // For messages. Its extension may tell the format.
  // Waits for some bytes and returns their number, or 0 at the end. Input that was cut off must
  // give an error, and not an end.
  std::function<absl::StatusOr<size_t>(std::span<char> buffer)> read;
};

// The path "-" is standard input. Fails now if the file cannot be read, but holds it open only from
// the first read to the end, so any number may wait their turn.
absl::StatusOr<Input> FileInput(const std::filesystem::path& path);

// The names of the files that make up a folder of parts, sorted, or none if `path` is no folder.
// Names that start with "_" or "." are passed over. A folder with no parts, or with a folder among
// them, is InvalidArgument.
absl::StatusOr<std::vector<std::string>> ListParts(const std::filesystem::path& path);

Input TextInput(std::string name, std::string text);

}  // namespace rowloom
