// What one input may hold. Anything beyond is refused.

#pragma once

#include <cstddef>
#include <cstdint>

namespace rowloom::format {

inline constexpr size_t kMaxRecordBytes = size_t{64} << 20;
// Objects and lists inside one another, the record included.
inline constexpr int kMaxNesting = 32;
// Of a header, and of an inferred type with its nested fields.
inline constexpr size_t kMaxFields = 2000;

// Of a workbook's file, and of each inflated part but the sheet. Both are held in memory.
inline constexpr uint64_t kMaxWorkbookBytes = uint64_t{256} << 20;
inline constexpr uint64_t kMaxSheetBytes = uint64_t{4} << 30;
// Past kFreeInflatedBytes, a part may be only this many times the size of the whole workbook.
inline constexpr uint64_t kMaxInflation = 200;
inline constexpr uint64_t kFreeInflatedBytes = uint64_t{16} << 20;
inline constexpr size_t kMaxSheetCellBytes = size_t{256} << 10;

}  // namespace rowloom::format
