#pragma once

#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "rowloom/record.h"

namespace google::protobuf {
class EnumDescriptor;
}  // namespace google::protobuf

namespace rowloom::store {

// How a type differs from the stored one, at any depth.
struct TypeDiff {
  // Each is the name of one field or enum value, or empty if there is none.
  std::string added;
  std::string lacking;
  // Each message of the stored type, with the one that stands in its place.
  std::set<std::pair<const google::protobuf::Descriptor*, const google::protobuf::Descriptor*>>
      messages;
  std::set<
      std::pair<const google::protobuf::EnumDescriptor*, const google::protobuf::EnumDescriptor*>>
      enums;
};

// FailedPrecondition if bytes of one type would be misread as the other, and InvalidArgument if
// `given` uses groups.
absl::StatusOr<TypeDiff> DiffTypes(const RecordType& stored,
                                   const google::protobuf::Descriptor& given);

}  // namespace rowloom::store
