#pragma once

#include <functional>

#include "absl/time/time.h"

namespace rowloom {

// Tells the time at which a write happens. Called from any thread. A test passes its own.
using Clock = std::function<absl::Time()>;

}  // namespace rowloom
