#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "index/segment.h"
#include "search/query.h"

namespace rowloom::search {

// The postings of all the terms that a prefix stands for, merged as if they were one term. So there
// is no limit on their number, and a rare completion does not outrank a common one. The result may
// point into `storage`.
absl::StatusOr<index::Postings> MergePrefix(const index::Segment& segment, size_t field,
                                            const Term& term, index::WithPositions positions,
                                            std::string& storage);

}  // namespace rowloom::search
