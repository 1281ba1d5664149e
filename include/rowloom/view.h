// A view turns chosen columns of a table into documents, for exports and followers alike.

#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/feed.h"
#include "rowloom/table.h"

namespace rowloom {

namespace view {
class TableFeed;
}  // namespace view

struct ViewOptions {
  // No two may share a field. A row is in the view only while it has the first. If empty, the
  // table's default columns.
  std::vector<std::string> columns;
  // A rule over those columns' fields that a row must match. If empty, every row does.
  std::string filter;
};

enum class ExportFormat { kJsonLines, kCsv, kTsv };

// The part of View that does not depend on the row type.
class ViewHandle : public RowsHandle {
 public:
  static absl::StatusOr<ViewHandle> Open(const TableHandle& table, const ViewOptions& options = {});

  const TableHandle& table() const;
  std::shared_ptr<const Feed> feed() const;

  // One row as a line of JSON, without the line end. NotFound if it is not in the view.
  absl::StatusOr<std::string> GetJson(RowId id, const ReadOptions& options = {}) const;
  // Writes the rows as JSON Lines, in key order and all as of one position. Returns their number.
  absl::StatusOr<uint64_t> Export(std::ostream& out, const ScanOptions& options = {}) const;
  // The same in any format. CSV and TSV get a header line, and text that starts like a formula
  // gets an apostrophe before it, which an import takes off again.
  absl::StatusOr<uint64_t> Export(std::ostream& out, ExportFormat format,
                                  const ScanOptions& options = {}) const;

 private:
  explicit ViewHandle(std::shared_ptr<const view::TableFeed> feed);

  std::shared_ptr<const view::TableFeed> feed_;
};

// A cheap, thread-safe handle. It keeps the columns and fields that it was opened with.
// rowloom/rows.h has Get, MultiGet and Scan.
template <typename Row>
class View : public Readable<Row, ViewHandle> {
 private:
  template <typename R>
  friend absl::StatusOr<View<R>> OpenView(const Table<R>& table, const ViewOptions& options);

  explicit View(ViewHandle view) : Readable<Row, ViewHandle>(std::move(view)) {}
};

template <typename Row>
absl::StatusOr<View<Row>> OpenView(const Table<Row>& table, const ViewOptions& options) {
  absl::StatusOr<ViewHandle> view = ViewHandle::Open(table, options);
  if (!view.ok()) return view.status();
  return View<Row>(*std::move(view));
}

// The table's default view.
template <typename Row>
absl::StatusOr<View<Row>> OpenView(const Table<Row>& table) {
  return OpenView(table, ViewOptions{});
}

// Stores a view's options in the table under a name, for other programs and for the command's
// --view. Replaces any that had the name.
absl::Status SaveView(const TableHandle& table, std::string_view name, const ViewOptions& options);
// NotFound if the table has no view of that name.
absl::StatusOr<ViewOptions> FindView(const TableHandle& table, std::string_view name);

}  // namespace rowloom
