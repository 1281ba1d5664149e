// Row types from .proto files on disk, and catalogs from their text.

#pragma once

#include <google/protobuf/text_format.h>

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "rowloom/record.h"

namespace rowloom::catalog {

// Finds `file` and its imports under the first of `roots` that has them, or else among protobuf's
// well-known types. InvalidArgument names the file and line of the first fault.
absl::StatusOr<RecordType> ReadRecordType(std::span<const Path> roots, const std::string& file,
                                          const std::string& message);

// Parses text format, and notes where each field was. `name` is for errors.
absl::Status ParseText(const std::string& name, const std::string& text,
                       google::protobuf::Message& message,
                       google::protobuf::TextFormat::ParseInfoTree& places);

}  // namespace rowloom::catalog
