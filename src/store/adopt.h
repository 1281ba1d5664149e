#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "rowloom/database.h"
#include "store/store.h"

namespace rowloom::store {

// If the table's type was inferred, rewrites it into the declared one, in one commit. Writers go on
// meanwhile, as they do during a load.
absl::Status AdoptTable(Store& store, std::string_view table, const RecordType& type,
                        const TableOptions& options);

}  // namespace rowloom::store
