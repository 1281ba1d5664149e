#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace rowloom {

struct Progress {
  std::string_view stage;  // For people: "reading", "writing".
  uint64_t rows = 0;       // Handled so far in this stage.
};

// Hears from a long operation every few thousand rows, one call at a time. May be empty.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace rowloom
