#include "rowloom/loader.h"

#include "base/status.h"
#include "store/access.h"
#include "store/bulk_load.h"

namespace rowloom {
namespace {

absl::Status LoadEnded() { return FailedPrecondition("the load has ended"); }

}  // namespace

struct LoaderHandle::Impl {
  std::shared_ptr<const store::Binding> column;
  store::BulkLoad load;
  absl::Status first_error;
};

LoaderHandle::LoaderHandle(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
LoaderHandle::LoaderHandle(LoaderHandle&&) noexcept = default;
LoaderHandle& LoaderHandle::operator=(LoaderHandle&&) noexcept = default;
LoaderHandle::~LoaderHandle() = default;

absl::StatusOr<LoaderHandle> LoaderHandle::Begin(const ColumnHandle& column, LoadOptions options) {
  const auto& binding = store::Access::BindingOf(column);
  ASSIGN_OR_RETURN(store::BulkLoad load,
                   store::BulkLoad::Begin(store::Access::MakeDatabase(binding->store),
                                          binding->reader.schema().name, column.name(),
                                          std::move(options), store::SchemaUse::kKeeps));
  RETURN_IF_ERROR(binding->CurrentSchema().status());
  return LoaderHandle(std::make_unique<Impl>(Impl{binding, std::move(load)}));
}

absl::Status LoaderHandle::Write(RowId id, const google::protobuf::Message& value) {
  if (impl_ == nullptr) return LoadEnded();
  store::CellWrites put;
  absl::Status status = impl_->column->Prepare(id, &value, nullptr, {}, put);
  if (status.ok()) {
    const bool is_whole = put[0].kind == store::Mutation::Kind::kPut;
    status = impl_->load.Add(id, put[0].payload,
                             is_whole ? impl_->load.existing()->column_fields : put[0].cleared);
  }
  impl_->first_error.Update(status);
  return status;
}

absl::StatusOr<LoadReport> LoaderHandle::Commit() {
  const std::unique_ptr<Impl> impl = std::move(impl_);
  if (impl == nullptr) return LoadEnded();
  RETURN_IF_ERROR(impl->first_error);
  const store::LoadSchema schema = *impl->load.existing();
  return std::move(impl->load).Commit(schema);
}

}  // namespace rowloom
