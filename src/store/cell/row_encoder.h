#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/position.h"
#include "store/schema/schema.h"

namespace rowloom::store {

// Which of the columns holds a field. InvalidArgument, naming its real holder, if none does.
absl::StatusOr<size_t> FindHolder(const Schema& schema, std::span<const int> columns, int number);

// Serializes a row deterministically and deals its fields out, so that payloads[i] is the payload
// of columns[i]. With a mask, only the fields of those numbers. InvalidArgument for whatever could
// not be read back as it was given: a field that none of the columns holds, an id field that is not
// `id`, text that is not UTF-8, or a size or depth beyond the limits.
absl::Status EncodeRow(const Schema& schema, std::span<const int> columns, RowId id,
                       const google::protobuf::Message& row, const std::vector<int>* mask,
                       std::span<std::string> payloads);

}  // namespace rowloom::store
