// Matching without scores.

#pragma once

#include <cstdint>

#include "bitmap/bitset.h"
#include "search/lookup.h"

namespace rowloom::search {

uint64_t CountMatches(PartQuery& query);

// A bit for each document of the segment.
bitmap::Bitset AllMatches(PartQuery& query);

}  // namespace rowloom::search
