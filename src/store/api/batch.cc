#include "rowloom/batch.h"

#include <algorithm>

#include "base/status.h"
#include "store/access.h"
#include "store/write/writer.h"

namespace rowloom {

struct WriteBatch::Impl {
  std::vector<std::shared_ptr<const store::Binding>> targets;  // Which the writes point into.
  store::CellWrites writes;
  absl::Status status;
};

WriteBatch::WriteBatch() = default;
WriteBatch::WriteBatch(WriteBatch&&) noexcept = default;
WriteBatch& WriteBatch::operator=(WriteBatch&&) noexcept = default;
WriteBatch::~WriteBatch() = default;

void WriteBatch::Add(const WritesHandle& target, RowId id, const google::protobuf::Message* row,
                     const std::vector<std::string>* mask, const WriteOptions& options) {
  if (impl_ == nullptr) impl_ = std::make_unique<Impl>();
  if (!impl_->status.ok()) return;
  const auto& binding = store::Access::BindingOf(target);
  auto& targets = impl_->targets;
  if (targets.empty() || targets.back() != binding) targets.push_back(binding);
  impl_->status = binding->store == targets.front()->store
                      ? binding->Prepare(id, row, mask, options, impl_->writes)
                      : InvalidArgument("a batch cannot write to two databases");
}

absl::StatusOr<Position> WriteBatch::Commit() {
  const std::unique_ptr<Impl> impl = std::move(impl_);
  if (impl == nullptr) return Position{};
  RETURN_IF_ERROR(impl->status);
  ASSIGN_OR_RETURN(const auto written, impl->targets.front()->store->writer().Write(impl->writes));
  return written.position;
}

}  // namespace rowloom
