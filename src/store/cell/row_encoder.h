#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "rowloom/position.h"
#include "rowloom/record.h"
#include "store/schema/schema.h"

namespace rowloom::store {

// Serializes a row deterministically and deals its fields out, so that payloads[i] is the payload
// of columns[i]. InvalidArgument for whatever could not be read back as it was given: a field that
// none of the columns holds, an id field that is not `id`, text that is not UTF-8, or a size or
// depth beyond the limits.
absl::Status EncodeRow(const Schema& schema, std::span<const int> columns, RowId id,
                       const google::protobuf::Message& row, std::span<std::string> payloads);

}  // namespace rowloom::store
