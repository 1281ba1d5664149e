// Values of one message type as those of another, matched by field name.

#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "record/field_codec.h"
#include "rowloom/record.h"

namespace rowloom::store {

// For one thread.
class Translator {
 public:
  Translator(RecordType from, RecordType to);

  // The field of `to` that has this one's name, or null.
  const Field* Counterpart(const Field& field) const;

  // Appends the fields of `wire` to `out`, less those for which `wanted` says no. InvalidArgument,
  // naming the field, for a value that has no counterpart or would not survive in it.
  absl::Status Translate(std::string_view wire, absl::FunctionRef<bool(int number)> wanted,
                         std::string& out);

 private:
  // Appends the values of `field`, of type `owner`, as those of `target`, of type `target_owner`.
  absl::Status AppendValues(const RecordType& owner, const Field& field, std::vector<Value>& values,
                            const RecordType& target_owner, const Field& target, std::string& out);

  RecordType from_;
  RecordType to_;
  std::map<const google::protobuf::FieldDescriptor*, std::unique_ptr<Translator>> nested_;
};

}  // namespace rowloom::store
