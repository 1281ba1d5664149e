#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "rowloom/record.h"

namespace rowloom::store {

// How a type differs from the stored one, at any depth. Each is the name of one field or enum
// value, or empty if there is none.
struct TypeDiff {
  std::string added;
  std::string lacking;
};

// FailedPrecondition if bytes of one type would be misread as the other, and InvalidArgument if
// `given` uses groups.
absl::StatusOr<TypeDiff> DiffTypes(const RecordType& stored,
                                   const google::protobuf::Descriptor& given);

}  // namespace rowloom::store
