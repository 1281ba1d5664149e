#include "rowloom/view.h"

#include "base/status.h"
#include "rule/rule.h"
#include "store/access.h"
#include "store/write/writer.h"
#include "view/table_feed.h"

namespace rowloom {

absl::StatusOr<ViewHandle> ViewHandle::Open(const TableHandle& table, const ViewOptions& options) {
  ASSIGN_OR_RETURN(auto feed, view::TableFeed::Open(table, options));
  return ViewHandle(std::move(feed));
}

ViewHandle::ViewHandle(std::shared_ptr<const view::TableFeed> feed)
    : RowsHandle(feed->binding()), feed_(std::move(feed)) {}

const TableHandle& ViewHandle::table() const { return feed_->table(); }

std::shared_ptr<const Feed> ViewHandle::feed() const { return feed_; }

absl::Status SaveView(const TableHandle& table, std::string_view name, const ViewOptions& options) {
  RETURN_IF_ERROR(store::CheckName("view", name));
  ASSIGN_OR_RETURN(const ViewHandle view, ViewHandle::Open(table, options));
  store::ViewSchema saved{options.columns, options.filter};
  if (!options.filter.empty()) {
    ASSIGN_OR_RETURN(const rule::Rule rule,
                     rule::ParseFilter(options.filter, view.feed()->fields()));
    for (const Field* field : rule.fields) saved.filter_fields.push_back(field->name);
  }
  const auto add_view = [&](store::Schema& schema, store::Gate& /*gate*/) {
    schema.views[std::string(name)] = saved;
    return absl::OkStatus();
  };
  const store::Binding& binding = *store::Access::BindingOf(table);
  return binding.store->writer().EditSchema(binding.reader.schema(), add_view).status();
}

absl::StatusOr<ViewOptions> FindView(const TableHandle& table, std::string_view name) {
  ASSIGN_OR_RETURN(const auto schema, store::Access::BindingOf(table)->CurrentSchema());
  std::vector<std::string> known;
  for (const auto& [saved_name, view] : schema->views) {
    if (saved_name == name) return ViewOptions{view.columns, view.filter};
    known.push_back(saved_name);
  }
  return NotFound("table ", Quoted(table.name()), " has no view ", Quoted(name),
                  Suggest(name, known));
}

}  // namespace rowloom
