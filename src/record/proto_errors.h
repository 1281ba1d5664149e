// Protobuf 22 renamed the callbacks of its error collectors.

#pragma once

#include <google/protobuf/stubs/common.h>

#include <string>

#include "absl/strings/string_view.h"

namespace rowloom::record {

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#define ROWLOOM_ON_PROTO_ERROR RecordError
using ErrorText = absl::string_view;
#else
#define ROWLOOM_ON_PROTO_ERROR AddError
using ErrorText = const std::string&;
#endif

}  // namespace rowloom::record
