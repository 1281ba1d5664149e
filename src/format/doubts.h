// Values that could be numbers or something else, and what to tell the user of them.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "format/keys.h"
#include "rowloom/record.h"

namespace rowloom::format {

// True if the key's numbers mix decimal points and commas, or if nothing in the input shows that
// the mark in a value such as 1,200 is a decimal one.
bool HasUnclearMark(const Keys& keys, KeyId id);

// InvalidArgument if such a key is bound for one of the type's floating-point fields.
absl::Status CheckDecimalMarks(const RecordType& type, const Keys& keys);

// A sentence for each field that `after` adds to `before` as text, though it looks numeric.
std::vector<std::string> NotesOnNewFields(const RecordType& before, const RecordType& after,
                                          const Keys& keys);

}  // namespace rowloom::format
