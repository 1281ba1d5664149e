// Every kind of file that Rowloom stores, with the format version that this release writes.

#pragma once

#include <cstdint>
#include <string_view>

namespace rowloom {

struct FileFormat {
  uint32_t kind;
  uint32_t version;
  std::string_view name;  // For messages.
};

inline constexpr FileFormat kFolderStateFormat{1, 1, "list of versions"};
inline constexpr FileFormat kDatabaseFormat{2, 1, "database"};
inline constexpr FileFormat kSortRunFormat{3, 1, "sort run"};
inline constexpr FileFormat kIndexManifestFormat{4, 1, "index manifest"};
inline constexpr FileFormat kIndexSegmentFormat{5, 1, "index segment"};
inline constexpr FileFormat kAttributesFormat{6, 1, "attribute block"};
inline constexpr FileFormat kIdDictionaryFormat{7, 1, "id dictionary"};
inline constexpr FileFormat kCrowdFormat{8, 1, "crowd"};
inline constexpr FileFormat kImportTapeFormat{9, 1, "import tape"};
inline constexpr FileFormat kCrowdNumberFormat{10, 1, "crowd number"};
inline constexpr FileFormat kPackageListFormat{11, 1, "list of packages"};
inline constexpr FileFormat kBackupFormat{12, 1, "backup"};

}  // namespace rowloom
