// The type of a table's rows, and rows of a type that is known only at run time.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace google::protobuf {
class Descriptor;
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace rowloom {

// What a field holds, and the alternative of Value that carries it.
enum class FieldKind {
  kBool,     // bool
  kInt,      // int64_t: every integer type but the two below
  kUint,     // uint64_t: uint64 and fixed64
  kFloat,    // double
  kDouble,   // double
  kString,   // std::string_view of UTF-8
  kBytes,    // std::string_view
  kEnum,     // std::string_view: the name of the value, or "" if this type has no name for it
  kMessage,  // std::string_view of wire bytes; a map is a repeated message
};

using Value = std::variant<bool, int64_t, uint64_t, double, std::string_view>;

struct Field {
  // Its name in the .proto file. For an inferred field, the header or key that it came from,
  // which need not be an identifier.
  std::string name;
  int number = 0;
  FieldKind kind = FieldKind::kBool;
  bool repeated = false;
  const google::protobuf::FieldDescriptor* descriptor = nullptr;
};

// A protobuf message type. A cheap, immutable value. Fields and descriptors stay valid while any
// copy lives.
class RecordType {
 public:
  // The package of inferred types. There, a field's json_name holds its Field::name.
  static constexpr std::string_view kInferredPackage = "rowloom.inferred";

  // From generated code, or any descriptor that outlives the result.
  static RecordType Of(const google::protobuf::Descriptor& descriptor);
  // From the text of a .proto file, which may import protobuf's well-known types.
  static absl::StatusOr<RecordType> FromProto(std::string_view source, std::string_view message);
  // From a serialized FileDescriptorSet, each file after its imports, and a message's full name.
  static absl::StatusOr<RecordType> FromDescriptorSet(std::string_view files,
                                                      std::string_view message);

  // The two arguments of FromDescriptorSet.
  std::string DescriptorSet() const;
  std::string_view name() const;

  const google::protobuf::Descriptor& descriptor() const;
  bool inferred() const;

  // By ascending number.
  std::span<const Field> fields() const;
  // InvalidArgument, with a hint, if there is none.
  absl::StatusOr<const Field*> FindField(std::string_view name) const;
  // Null if there is none.
  const Field* FieldByNumber(int number) const;
  // The type of one of this type's kMessage fields.
  RecordType NestedType(const Field& field) const;

 private:
  friend class Record;
  struct Pool;
  struct Data;

  RecordType(std::shared_ptr<Pool> pool, const google::protobuf::Descriptor& descriptor);

  std::unique_ptr<google::protobuf::Message> NewMessage() const;

  std::shared_ptr<const Data> data_;
};

// A row of a dynamic table: a message whose scalar fields are reached by name. Nested messages are
// reached through message() and protobuf's reflection.
class Record {
 public:
  explicit Record(RecordType type);
  Record(const Record& other);
  Record(Record&& other) noexcept;
  Record& operator=(Record other) noexcept;
  ~Record();

  const RecordType& type() const { return type_; }
  const google::protobuf::Message& message() const { return *message_; }
  google::protobuf::Message& message() { return *message_; }

  // A field's values: none if it is missing, though a field without presence always has one. Text
  // stays valid until the record changes.
  absl::StatusOr<std::vector<Value>> GetAll(std::string_view field) const;

  // A single value, or nullopt if it is missing. T is the Value alternative of the field's kind.
  template <typename T>
  absl::StatusOr<std::optional<T>> Get(std::string_view field) const {
    absl::StatusOr<std::optional<Value>> value = GetSingle(field, Value(std::in_place_type<T>));
    if (!value.ok()) return value.status();
    return value->has_value() ? std::optional(std::get<T>(**value)) : std::nullopt;
  }

  // InvalidArgument if the value does not fit the field. Set is for single fields, Add for
  // repeated ones.
  absl::Status Set(std::string_view field, const Value& value);
  absl::Status Add(std::string_view field, const Value& value);
  absl::Status Clear(std::string_view field);

 private:
  absl::StatusOr<std::optional<Value>> GetSingle(std::string_view name, const Value& like) const;
  absl::Status Store(std::string_view name, const Value& value, bool repeated);

  RecordType type_;
  std::unique_ptr<google::protobuf::Message> message_;
  mutable std::string scratch_;  // Protobuf flattens a Cord field into it.
};

}  // namespace rowloom
