// Files for tests.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/files.h"

namespace rowloom::test {

TempFolder NewTempFolder();

// Creates or replaces a plain file, and returns its path.
Path WriteFile(const Path& path, std::string_view content);

void FlipByte(const Path& path, uint64_t offset);

// The folder of a public data set under $ROWLOOM_DATA_DIR. Without it, the test should skip.
std::optional<Path> DataSet(std::string_view name);

// `brief`, or `at_length` under `./dev torture`.
int Rounds(int brief, int at_length);

}  // namespace rowloom::test
