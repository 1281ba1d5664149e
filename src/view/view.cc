#include "rowloom/view.h"

#include "base/status.h"
#include "store/access.h"
#include "store/write/writer.h"
#include "view/table_feed.h"

namespace rowloom {

absl::StatusOr<ViewHandle> ViewHandle::Open(const TableHandle& table, const ViewOptions& options) {
  ASSIGN_OR_RETURN(auto feed, view::TableFeed::Open(table, options));
  return ViewHandle(std::move(feed));
}

const TableHandle& ViewHandle::table() const { return feed_->table(); }

const RecordType& ViewHandle::type() const { return feed_->type(); }

std::shared_ptr<const Feed> ViewHandle::feed() const { return feed_; }

absl::Status ViewHandle::Read(RowId id, const ReadOptions& options,
                              google::protobuf::Message& row) const {
  return feed_->Get(id, options, [&](const Document& document) {
    return store::ParseRow(id, document.wire, row);
  });
}

absl::Status ViewHandle::ReadEach(const ScanOptions& options, google::protobuf::Message& row,
                                  absl::FunctionRef<bool(RowId)> visit) const {
  return feed_->Scan(options, [&](const Document& document) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(store::ParseRow(document.id, document.wire, row));
    return visit(document.id);
  });
}

absl::Status SaveView(const TableHandle& table, std::string_view name, const ViewOptions& options) {
  RETURN_IF_ERROR(store::CheckName("view", name));
  RETURN_IF_ERROR(ViewHandle::Open(table, options).status());
  const auto add_view = [&](const store::Schema* current) {
    store::Schema schema = *current;
    schema.views[std::string(name)] = {options.columns, options.filter};
    return std::optional(std::move(schema));
  };
  return store::Access::BindingOf(table)
      .store->writer()
      .ChangeSchema(table.name(), add_view)
      .status();
}

absl::StatusOr<ViewOptions> FindView(const TableHandle& table, std::string_view name) {
  const auto schema = store::Access::BindingOf(table).CurrentSchema();
  std::vector<std::string> known;
  for (const auto& [saved_name, view] : schema->views) {
    if (saved_name == name) return ViewOptions{view.columns, view.filter};
    known.push_back(saved_name);
  }
  return NotFound("table ", Quoted(table.name()), " has no view ", Quoted(name),
                  Suggest(name, known));
}

}  // namespace rowloom
