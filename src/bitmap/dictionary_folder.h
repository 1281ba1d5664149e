// An id dictionary on disk: a VersionedFolder whose current version has a file for each segment.
// A new version links to the files that it shares with the last, so it costs only the new ids.
//
//   settings: the dictionary's identity (8) | the fingerprint of each segment (8), which also
//             names its file

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "bitmap/id_dictionary.h"

namespace rowloom::bitmap {

struct StoredDictionary {
  uint64_t identity = 0;  // Random, and fixed by the first store.
  IdDictionary ids;
};

// NotFound if nothing was stored. Segments that `known` has are not read again.
absl::StatusOr<StoredDictionary> LoadDictionary(const Path& folder, const IdDictionary& known = {});

// Durably adds the ids that the stored dictionary lacks, and returns the result. Its ordinals
// differ from those of `ids` if someone else stored other ids first.
absl::StatusOr<StoredDictionary> StoreDictionary(const Path& folder, const IdDictionary& ids);

}  // namespace rowloom::bitmap
