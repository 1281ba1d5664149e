#pragma once

#include "absl/status/statusor.h"
#include "rowloom/record.h"
#include "store/schema/type_diff.h"

namespace rowloom::store {

// A copy of `given` that also has the fields and enum values of `stored` that it lacks. Cells may
// still hold those, and their numbers must never be given to others.
absl::StatusOr<RecordType> UniteTypes(const RecordType& stored, const RecordType& given,
                                      const TypeDiff& diff);

}  // namespace rowloom::store
