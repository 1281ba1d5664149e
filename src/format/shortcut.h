#pragma once

#include <google/protobuf/descriptor.h>

#include "rowloom/record.h"

namespace rowloom::format {

// Nearly all values have one of these types. They go to and from wire bytes without a Value and a
// FieldCodec in between.
enum class Shortcut { kNone, kInt64, kDouble, kString };

inline Shortcut ShortcutOf(const Field& field) {
  switch (field.descriptor->type()) {
    case google::protobuf::FieldDescriptor::TYPE_INT64: return Shortcut::kInt64;
    case google::protobuf::FieldDescriptor::TYPE_DOUBLE: return Shortcut::kDouble;
    case google::protobuf::FieldDescriptor::TYPE_STRING: return Shortcut::kString;
    default: return Shortcut::kNone;
  }
}

}  // namespace rowloom::format
