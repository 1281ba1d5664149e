#pragma once

#include <cstdint>
#include <span>

#include "base/checked_file.h"
#include "base/executor.h"

#include "index/inverter.h"
#include "index/layout.h"

namespace rowloom::index {

// Merges the runs of one field, which cover a segment's documents in order, and writes its lengths,
// postings and dictionary. The bytes do not depend on the executor.
FieldLayout WriteField(std::span<const InvertedRun> runs, Executor& executor,
                       CheckedFileWriter& out);

}  // namespace rowloom::index
