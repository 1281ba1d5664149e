#include "store/cell/row_encoder.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/status.h"
#include "record/field_codec.h"
#include "store/cell/cell.h"
#include "store/cell/payload.h"

namespace rowloom::store {
namespace {

namespace pb = google::protobuf;

constexpr int kMaxDepth = 64;  // Protobuf's parser gives up at 100.

absl::StatusOr<std::string> Serialize(const pb::Message& row) {
  const size_t size = row.ByteSizeLong();
  if (size > kMaxPayloadSize) {
    return InvalidArgument("it has ", size, " bytes, over the limit of ", kMaxPayloadSize);
  }
  std::string wire(size, '\0');
  pb::io::ArrayOutputStream array(wire.data(), static_cast<int>(size));
  pb::io::CodedOutputStream out(&array);
  out.SetSerializationDeterministic(true);
  row.SerializeWithCachedSizes(&out);
  out.Trim();
  return wire;
}

// Protobuf serializes bad text and deep nesting, and then fails to parse the whole row.
absl::Status CheckReadable(const pb::FieldDescriptor& field, const record::WireField& wire,
                           int depth) {
  if (wire.type != record::WireType::kSized) return absl::OkStatus();
  if (field.type() == pb::FieldDescriptor::TYPE_STRING && !IsValidUtf8(wire.content)) {
    return InvalidArgument(Quoted(wire.content), " is not UTF-8");
  }
  if (field.type() != pb::FieldDescriptor::TYPE_MESSAGE) return absl::OkStatus();
  if (depth == kMaxDepth) return InvalidArgument("it nests deeper than ", kMaxDepth, " messages");
  for (PayloadFields inner(wire.content); inner.valid(); inner.Next()) {
    if (const auto* known = field.message_type()->FindFieldByNumber(inner.number())) {
      RETURN_IF_ERROR(CheckReadable(*known, inner.field(), depth + 1));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckId(const Field& field, const record::WireField& wire, RowId id) {
  std::vector<Value> values;
  if (record::FieldCodec(field).Decode(wire, values) && values.size() == 1) {
    const int64_t given = std::get<int64_t>(values[0]);
    if (given == id || given == 0) return absl::OkStatus();
  }
  return InvalidArgument("it holds another row's id");
}

}  // namespace

absl::StatusOr<size_t> FindHolder(const Schema& schema, std::span<const int> columns, int number) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (schema.columns[columns[i]].Holds(number)) return i;
  }
  const auto holder = std::ranges::find_if(
      schema.columns, [&](const ColumnSchema& column) { return column.Holds(number); });
  if (holder == schema.columns.end()) return InvalidArgument("no column holds it");
  return InvalidArgument(
      "it belongs to column ", Quoted(holder->name), ", not to ",
      columns.size() == 1 ? Quoted(schema.columns[columns[0]].name) : "the default columns");
}

absl::Status EncodeRow(const Schema& schema, std::span<const int> columns, RowId id,
                       const pb::Message& row, const std::vector<int>* mask,
                       std::span<std::string> payloads) {
  const absl::StatusOr<std::string> wire = Serialize(row);
  RETURN_IF_ERROR(Annotate(wire.status(), "row ", id));

  absl::InlinedVector<PayloadFields, 16> occurrences;
  PayloadFields next(*wire);
  for (; next.valid(); next.Next()) {
    const bool wanted = mask == nullptr || next.number() == schema.id_field ||
                        std::ranges::count(*mask, next.number()) > 0;
    if (wanted) occurrences.push_back(next);
  }
  if (next.malformed()) return InvalidArgument("row ", id, " has a group among its unknown fields");
  // A program that is older than the schema writes the fields that it does not know last.
  if (!std::ranges::is_sorted(occurrences, {}, &PayloadFields::number)) {
    std::ranges::sort(occurrences, {}, [](const PayloadFields& occurrence) {
      return std::pair(occurrence.number(), occurrence.bytes().data());
    });
  }

  const auto deal = [&](const Field& field, const PayloadFields& occurrence) {
    if (field.number == schema.id_field) return CheckId(field, occurrence.field(), id);
    ASSIGN_OR_RETURN(const size_t holder, FindHolder(schema, columns, field.number));
    payloads[holder].append(occurrence.bytes());
    return CheckReadable(*field.descriptor, occurrence.field(), 0);
  };
  for (const PayloadFields& occurrence : occurrences) {
    const Field* field = schema.type.FieldByNumber(occurrence.number());
    if (field == nullptr) {
      return InvalidArgument("row ", id, ": table ", Quoted(schema.name), " has no field number ",
                             occurrence.number());
    }
    if (const absl::Status dealt = deal(*field, occurrence); !dealt.ok()) {
      return Annotate(dealt, "row ", id, ", field ", Quoted(field->name));
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom::store
