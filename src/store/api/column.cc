#include "rowloom/column.h"

#include "base/status.h"
#include "store/access.h"
#include "store/write/writer.h"

namespace rowloom {
namespace {

absl::StatusOr<Position> WriteCell(const store::Binding& binding, RowId id,
                                   const store::Mutation& mutation,
                                   const WriteCondition& condition) {
  store::CellWrite write{.id = id, .column = binding.reader.columns()[0], .mutation = mutation};
  std::string expected;
  switch (condition.kind) {
    case WriteCondition::Kind::kAlways: break;
    case WriteCondition::Kind::kAbsent: write.guard.absent = true; break;
    case WriteCondition::Kind::kVersion: write.guard.version = condition.version; break;
    case WriteCondition::Kind::kEqual:
      RETURN_IF_ERROR(binding.Encode(id, *condition.value, {&expected, 1}));
      write.guard.payload = expected;
  }
  return binding.store->writer().Write(binding.reader.schema(), {&write, 1});
}

}  // namespace

const std::string& ColumnHandle::name() const {
  return binding_->reader.schema().columns[binding_->reader.columns()[0]].name;
}

const RecordType& ColumnHandle::type() const { return binding_->type(); }

absl::StatusOr<Position> ColumnHandle::Delete(RowId id, const WriteCondition& condition) const {
  return WriteCell(*binding_, id, {.kind = store::Mutation::Kind::kDelete}, condition);
}

absl::StatusOr<Position> ColumnHandle::Write(RowId id, const google::protobuf::Message& value,
                                             const WriteCondition& condition) const {
  std::string payload;
  RETURN_IF_ERROR(binding_->Encode(id, value, {&payload, 1}));
  return WriteCell(*binding_, id, {.payload = payload}, condition);
}

absl::StatusOr<uint64_t> ColumnHandle::Read(RowId id, const ReadOptions& options,
                                            google::protobuf::Message& value) const {
  return binding_->Read(id, options, value);
}

}  // namespace rowloom
