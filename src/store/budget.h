#pragma once

#include <cstddef>

namespace rowloom::store {

// How DatabaseOptions::memory_bytes is shared out.
struct Budget {
  explicit Budget(size_t total)
      : rows(total / 16 * 7), blocks(total / 16), write_buffers(total / 4), load(total / 4) {}

  size_t rows;  // The row cache, less what the indexes of the engine's files take.
  size_t blocks;
  size_t write_buffers;
  size_t load;
};

}  // namespace rowloom::store
