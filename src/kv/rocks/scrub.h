#pragma once

#include <span>

#include "kv/rocks/instance.h"

namespace rowloom::kv {

// Engine::Scrub, for one instance.
absl::Status ScrubFiles(const Instance& instance, const Space& space,
                        std::span<const KeyRange> ranges, Deadline deadline);

}  // namespace rowloom::kv
