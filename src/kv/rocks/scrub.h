#pragma once

#include <span>

#include "kv/rocks/types.h"

namespace rowloom::kv {

// Engine::Scrub, for a database whose writes have all been flushed to files.
absl::Status ScrubFiles(rocksdb::DB& db, const Space& space, std::span<const KeyRange> ranges,
                        Deadline deadline);

}  // namespace rowloom::kv
