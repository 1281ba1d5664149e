// Choosing a type that holds every value of the input without loss.

#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "format/keys.h"
#include "rowloom/record.h"

namespace rowloom::format {

// An inferred type whose only field, number 1, holds the id. It has no fields if `id_field` is
// empty.
absl::StatusOr<RecordType> NewInferredType(std::string_view id_field);

// The inferred type `base` with a field for each key that has values and no field yet, or nullopt
// if there is no such key. The fields of `base` stay as they are. The record's key `id_key` gets
// no field.
absl::StatusOr<std::optional<RecordType>> ExtendType(const RecordType& base, const Keys& keys,
                                                     std::optional<std::string_view> id_key);

}  // namespace rowloom::format
