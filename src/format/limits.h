// What one input may hold. Anything beyond is refused.

#pragma once

#include <cstddef>

namespace rowloom::format {

inline constexpr size_t kMaxRecordBytes = size_t{64} << 20;
// Objects and lists inside one another, the record included.
inline constexpr int kMaxNesting = 32;
// Of a header, and of an inferred type with its nested fields.
inline constexpr size_t kMaxFields = 2000;

}  // namespace rowloom::format
