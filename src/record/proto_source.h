// Descriptors from the text of a .proto file, and as bytes to store.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace google::protobuf {
class DescriptorPool;
class FileDescriptor;
}  // namespace google::protobuf

namespace rowloom::record {

// A FileDescriptorSet of the file and all that it imports, each file after its imports.
std::string SerializeWithImports(const google::protobuf::FileDescriptor& file);

// Each adds files to `pool` and returns the last. InvalidArgument names the first fault.
absl::StatusOr<const google::protobuf::FileDescriptor*> BuildFromDescriptorSet(
    std::string_view files, google::protobuf::DescriptorPool& pool);
absl::StatusOr<const google::protobuf::FileDescriptor*> BuildFromSource(
    std::string_view source, google::protobuf::DescriptorPool& pool);

}  // namespace rowloom::record
