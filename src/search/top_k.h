#pragma once

#include "absl/status/status.h"
#include "search/lookup.h"
#include "search/top_hits.h"

namespace rowloom::search {

// Adds to `top` each match in the part that belongs there.
absl::Status CollectTop(PartQuery& query, TopHits& top);

}  // namespace rowloom::search
