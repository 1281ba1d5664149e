#include "rowloom/search.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "search/engine.h"

namespace rowloom {
namespace {

std::string Describe(const FeedSource& source) {
  return Concat("columns ", absl::StrJoin(source.columns, ", "),
                source.filter.empty() ? "" : Concat(" where ", Quoted(source.filter)));
}

// Fails unless the feed goes on from where the package ends, and binds the package to its type.
absl::Status Attach(index::Package& package, const Feed& feed) {
  const FeedSource& built = package.source;
  const FeedSource& offered = feed.source();
  if (built.table_identity != offered.table_identity) {
    return FailedPrecondition("it is of ", built.table == offered.table ? "another " : "", "table ",
                              Quoted(built.table));
  }
  // Columns that follow its own add no row and change no pinned field. A table's default view
  // gains such columns as they are created.
  if (built.filter != offered.filter ||
      std::ranges::mismatch(built.columns, offered.columns).in1 != built.columns.end()) {
    return FailedPrecondition("it is of another view (", Describe(built), ")");
  }
  RETURN_IF_ERROR(feed.Check(package.position));
  ASSIGN_OR_RETURN(package.schema, package.schema.Rebind(feed.type(), feed.fields()));
  return absl::OkStatus();
}

}  // namespace

Index::Index(std::shared_ptr<search::Engine> engine) : engine_(std::move(engine)) {}

absl::StatusOr<Index> Index::Open(const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(index::Package package, index::Package::Open(folder));
  return Index(std::make_shared<search::Engine>(std::move(package)));
}

const IndexInfo& Index::info() const { return engine_->info(); }

Position Index::position() const { return engine_->state()->position; }

uint64_t Index::size() const {
  const std::shared_ptr<const search::State> state = engine_->state();
  uint64_t documents = 0;
  for (const search::Part& part : state->parts) documents += part.size();
  return documents;
}

absl::StatusOr<SearchResult> Index::Search(const SearchRequest& request) const {
  return engine_->Search(request);
}

absl::StatusOr<uint64_t> Index::Count(const SearchRequest& request) const {
  return engine_->Count(request);
}

absl::StatusOr<std::string> Index::Fetch(RowId id) const {
  const std::shared_ptr<const search::State> state = engine_->state();
  for (const search::Part& part : state->parts) {
    ASSIGN_OR_RETURN(const std::optional<index::Doc> doc, part.Find(id));
    if (!doc.has_value()) continue;
    std::string document;
    RETURN_IF_ERROR(part.segment().ReadDocuments(
        *doc, *doc + 1, [&](index::Doc, std::string_view wire) { document = wire; }));
    return document;
  }
  return NotFound("the index has no row ", id);
}

absl::StatusOr<LiveIndex> LiveIndex::Open(const std::filesystem::path& folder,
                                          std::shared_ptr<const Feed> feed,
                                          const LiveOptions& options) {
  if (feed == nullptr) return InvalidArgument("a live index needs a feed");
  ASSIGN_OR_RETURN(index::Package package, index::Package::Open(folder));
  if (const absl::Status attached = Attach(package, *feed); !attached.ok()) {
    return ErrorMaker{attached.code()}("the package in ", folder.string(), " cannot follow table ",
                                       Quoted(feed->source().table), " (", Describe(feed->source()),
                                       "): ", attached.message(), "; build it again");
  }
  auto engine = std::make_shared<search::Engine>(std::move(package));
  RETURN_IF_ERROR(engine->Follow(std::move(feed), options));
  return LiveIndex(std::move(engine));
}

absl::Status LiveIndex::CatchUp() const { return engine().runner().CatchUp(); }

absl::Status LiveIndex::WaitFor(Position position, absl::Duration timeout) const {
  return engine().runner().WaitFor(position, timeout);
}

FollowerState LiveIndex::state() const { return engine().runner().state(); }

}  // namespace rowloom
