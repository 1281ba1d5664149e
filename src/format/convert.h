// Turning a value of the input into a value of a field.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "format/tape.h"
#include "rowloom/position.h"
#include "rowloom/record.h"

namespace rowloom::format {

enum class Spelling {
  kExact,    // For an inferred field, which may not drop a leading zero or a digit.
  kLenient,  // For a declared one, whose owner asked for a number: "007" and "+7" are 7.
};

// Null if there is none. A declared field also answers to protobuf's camel-case spelling.
const Field* FieldForKey(const RecordType& type, std::string_view key);

// Sets `value`, for a FieldCodec of that kind, which checks its range. Text may point into
// `buffer`. False if the item is not of that kind.
[[nodiscard]] bool Convert(const Item& item, FieldKind kind, Spelling spelling, Value& value,
                           ByteBuffer& buffer);

// `kind` is kInt, or kUint for an id field that is unsigned.
absl::StatusOr<RowId> ConvertId(const Item& item, FieldKind kind);

// For messages: 'abc', 1.5, a list.
std::string Describe(const Item& item);
// For messages: "whole numbers".
std::string Describe(const Field& field);

}  // namespace rowloom::format
