// A field's values to wire bytes and back.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "record/wire.h"
#include "rowloom/record.h"

namespace rowloom::record {

// The name of a value of an enum field, or "" if it has none.
std::string_view EnumName(const google::protobuf::FieldDescriptor& field, int number);

// How a field's values look on the wire. Made once for a field, then used for every row.
class FieldCodec {
 public:
  // The field's RecordType must outlive the codec.
  explicit FieldCodec(const Field& field);

  const Field& field() const { return *field_; }
  // The wire type of one value.
  WireType wire_type() const { return wire_type_; }
  // False for a proto3 field whose default value protobuf does not write.
  bool has_presence() const { return has_presence_; }

  // Appends the field with these values, byte for byte as protobuf would, except that a default
  // is written even without presence. Numbers convert between kinds where they fit, and an enum
  // takes a name or a number. InvalidArgument otherwise; `out` may then hold a part of the field.
  // The caller vouches that strings are UTF-8.
  absl::Status Append(std::span<const Value> values, std::string& out) const;
  absl::Status Append(const Value& value, std::string& out) const {
    return Append(std::span(&value, 1), out);
  }

  // Appends the values of one occurrence, packed or not. False if it is malformed.
  [[nodiscard]] bool Decode(const WireField& wire, std::vector<Value>& out) const;

 private:
  // False if the value does not fit the field.
  bool AppendUntagged(const Value& value, std::string& out) const;
  std::optional<uint64_t> EncodeNumber(const Value& value) const;
  Value DecodeNumber(uint64_t bits) const;

  const Field* field_;
  int proto_type_;
  WireType wire_type_;
  bool packed_;
  bool has_presence_;
};

}  // namespace rowloom::record
