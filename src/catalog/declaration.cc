#include "catalog/declaration.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/status.h"
#include "catalog/proto_files.h"
#include "catalog/tree.h"
#include "format/parser.h"
#include "format/source.h"
#include "rowloom/catalog.pb.h"

namespace rowloom::catalog {
namespace {

namespace pb = google::protobuf;

// A message of the file, and where it and its fields are.
template <typename Message>
struct Node {
  // The line of a field's value, or else that of the message.
  int LineOf(int number, int index = 0) const {
    const pb::FieldDescriptor* field = Message::descriptor()->FindFieldByNumber(number);
    const int found =
        tree == nullptr ? -1 : tree->GetLocation(field, field->is_repeated() ? index : -1).line;
    return found < 0 ? line : found + 1;
  }
  std::string place() const { return Concat(file, ":", line); }
  std::string PlaceOf(int number) const { return Concat(file, ":", LineOf(number)); }

  template <typename Child>
  std::vector<Node<Child>> Children(int number, const pb::RepeatedPtrField<Child>& values) const {
    const pb::FieldDescriptor* field = Message::descriptor()->FindFieldByNumber(number);
    std::vector<Node<Child>> children;
    children.reserve(values.size());
    for (int i = 0; i < values.size(); ++i) {
      const auto* nested = tree == nullptr ? nullptr : tree->GetTreeForNested(field, i);
      children.push_back({values[i], file, nested, LineOf(number, i)});
    }
    return children;
  }

  const Message& value;
  const std::string& file;
  const pb::TextFormat::ParseInfoTree* tree;
  int line;
};

absl::StatusOr<absl::Duration> ParseSpan(const std::string& place, std::string text) {
  if (text == "never") return absl::InfiniteDuration();
  const std::string quoted = Quoted(text);
  const bool in_days =
      text.ends_with('d') && text.find_first_not_of("0123456789.") + 1 == text.size();
  if (in_days) text.back() = 'h';
  absl::Duration span;
  if (absl::ParseDuration(text, &span) && span >= absl::ZeroDuration())
    return span * (in_days ? 24 : 1);
  return InvalidArgument(place, ": ", quoted, " is not a time such as 90s, 15m, 12h, 30d or never");
}

// Refuses a name that is missing, or that `seen` has.
absl::Status Claim(std::set<std::string>& seen, const std::string& place, std::string_view what,
                   const std::string& name) {
  if (name.empty()) return InvalidArgument(place, ": the ", what, " has no name");
  if (seen.insert(name).second) return absl::OkStatus();
  return InvalidArgument(place, ": ", what, " ", Quoted(name), " is named twice");
}

absl::StatusOr<rowloom::Retention> ReadRetention(const std::string& place, const Retention& given) {
  rowloom::Retention retention;
  if (given.has_age()) {
    ASSIGN_OR_RETURN(retention.age, ParseSpan(place, given.age()));
  }
  if (given.has_held_age()) {
    ASSIGN_OR_RETURN(retention.held_age, ParseSpan(place, given.held_age()));
  }
  if (given.has_bytes()) retention.bytes = given.bytes();
  if (given.has_held_bytes()) retention.held_bytes = given.held_bytes();
  return retention;
}

absl::Status ReadColumns(const Node<Table>& node, DeclaredTable& table) {
  std::set<std::string> names;
  for (const auto& column : node.Children(Table::kColumnFieldNumber, node.value.column())) {
    RETURN_IF_ERROR(Claim(names, column.place(), "column", column.value.name()));
    ColumnOptions options{column.value.name(),
                          {column.value.field().begin(), column.value.field().end()}};
    if (column.value.has_expire_after()) {
      ASSIGN_OR_RETURN(
          options.expire_after,
          ParseSpan(column.PlaceOf(Column::kExpireAfterFieldNumber), column.value.expire_after()));
    }
    table.options.columns.push_back(std::move(options));
    table.column_places.push_back(column.place());
  }
  table.drop_place = node.PlaceOf(Table::kDropColumnFieldNumber);
  for (const std::string& name : node.value.drop_column()) {
    RETURN_IF_ERROR(Claim(names, table.drop_place, "column", name));
    table.dropped_columns.push_back(name);
  }
  return absl::OkStatus();
}

absl::StatusOr<DeclaredIndex> ReadIndex(const Node<Index>& node, const Path& folder) {
  const Index& given = node.value;
  if (given.folder().empty()) return InvalidArgument(node.place(), ": the index has no folder");
  const absl::StatusOr<Analyzer> analyzer = ParseAnalyzer(given.analyzer());
  RETURN_IF_ERROR(Annotate(analyzer.status(), node.PlaceOf(Index::kAnalyzerFieldNumber)));
  if (given.shard() >= given.shard_count()) {
    return InvalidArgument(node.place(), ": shard must be less than shard_count");
  }
  const absl::StatusOr<Path> canonical = Canonical(folder / given.folder());
  RETURN_IF_ERROR(Annotate(canonical.status(), node.place()));
  return DeclaredIndex{.place = node.place(),
                       .name = given.folder(),
                       .folder = *canonical,
                       .view = given.view(),
                       .options = {.text = {given.text().begin(), given.text().end()},
                                   .analyzer = *analyzer,
                                   .shard = {given.shard(), given.shard_count()}}};
}

absl::StatusOr<DeclaredTable> ReadTable(const Node<Table>& node, std::span<const Path> roots,
                                        const Path& folder) {
  const Table& given = node.value;
  DeclaredTable table{
      .place = node.place(), .name = given.name(), .options = {.id_field = given.id_field()}};
  if (given.proto().empty() != given.message().empty()) {
    return InvalidArgument(table.place, ": give both proto and message, or neither");
  }
  if (!given.proto().empty()) {
    absl::StatusOr<RecordType> type = ReadRecordType(roots, given.proto(), given.message());
    RETURN_IF_ERROR(Annotate(type.status(), node.PlaceOf(Table::kProtoFieldNumber)));
    table.type = *std::move(type);
  }
  if (given.has_retention()) {
    ASSIGN_OR_RETURN(table.options.retention,
                     ReadRetention(node.PlaceOf(Table::kRetentionFieldNumber), given.retention()));
  }
  RETURN_IF_ERROR(ReadColumns(node, table));
  std::set<std::string> names;
  for (const auto& view : node.Children(Table::kViewFieldNumber, given.view())) {
    RETURN_IF_ERROR(Claim(names, view.place(), "view", view.value.name()));
    const auto& columns = view.value.column();
    table.views.push_back(
        {view.place(), view.value.name(), {{columns.begin(), columns.end()}, view.value.filter()}});
  }
  for (const auto& index : node.Children(Table::kIndexFieldNumber, given.index())) {
    ASSIGN_OR_RETURN(table.indexes.emplace_back(), ReadIndex(index, folder));
  }
  return table;
}

absl::StatusOr<std::string> ReadText(Input input) {
  constexpr size_t kMostBytes = size_t{4} << 20;
  const auto source = format::InputSource(std::move(input));
  std::string text;
  ASSIGN_OR_RETURN(const bool has_more, source->Append(kMostBytes, text));
  if (has_more) return InvalidArgument(source->name(), ": a catalog must be under 4 MiB");
  if (!IsValidUtf8(text)) return InvalidArgument(source->name(), ": ", format::kNotUtf8);
  if (text.starts_with(format::kByteOrderMark)) text.erase(0, format::kByteOrderMark.size());
  // To protobuf a lone carriage return ends no line, so one comment would swallow the whole file.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace

absl::StatusOr<std::vector<DeclaredTable>> ReadCatalog(Input catalog, const Path& folder) {
  const std::string file = catalog.name;
  ASSIGN_OR_RETURN(const std::string text, ReadText(std::move(catalog)));
  Catalog parsed;
  pb::TextFormat::ParseInfoTree places;
  RETURN_IF_ERROR(ParseText(file, text, parsed, places));
  if (parsed.table().empty()) return InvalidArgument(file, ": it declares no table");

  const Path home = folder.empty() ? "." : folder;
  std::vector<Path> roots;
  for (const std::string& path : parsed.import_path()) roots.push_back(home / path);
  if (roots.empty()) roots = {home};

  const Node<Catalog> root{parsed, file, &places, 1};
  std::vector<DeclaredTable> tables;
  std::set<std::string> names;
  std::set<std::string> folders;
  for (const auto& node : root.Children(Catalog::kTableFieldNumber, parsed.table())) {
    RETURN_IF_ERROR(Claim(names, node.place(), "table", node.value.name()));
    ASSIGN_OR_RETURN(tables.emplace_back(), ReadTable(node, roots, home));
    for (const DeclaredIndex& index : tables.back().indexes) {
      RETURN_IF_ERROR(Claim(folders, index.place, "index folder", index.folder));
    }
  }
  return tables;
}

}  // namespace rowloom::catalog
