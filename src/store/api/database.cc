#include "rowloom/database.h"

#include "base/status.h"
#include "store/access.h"
#include "store/adopt.h"
#include "store/schema/evolve.h"
#include "store/write/writer.h"

namespace rowloom {

using store::Access;
using store::Schema;
using store::Store;

absl::StatusOr<Database> Database::Open(const std::filesystem::path& folder,
                                        const DatabaseOptions& options) {
  ASSIGN_OR_RETURN(std::shared_ptr<Store> store, Store::Open(folder, options));
  return Database(std::move(store));
}

absl::StatusOr<Database> Database::InMemory(const DatabaseOptions& options) {
  ASSIGN_OR_RETURN(std::shared_ptr<Store> store, Store::InMemory(options));
  return Database(std::move(store));
}

absl::StatusOr<TableHandle> Database::Declare(std::string_view name, const RecordType& type,
                                              const TableOptions& options) const {
  RETURN_IF_ERROR(store::AdoptTable(*store_, name, type, options));
  const auto extend = [&](const Schema* current) -> absl::StatusOr<std::optional<Schema>> {
    const auto request = store::ResolveOptions(current, name, type, options);
    RETURN_IF_ERROR(Annotate(request.status(), "table ", Quoted(name)));
    return store::Evolve(current, *request);
  };
  ASSIGN_OR_RETURN(const auto schema, store_->writer().ChangeSchema(name, extend));
  return Access::MakeTable(store_, schema, type);
}

absl::StatusOr<DynamicTable> Database::OpenTable(std::string_view name) const {
  const std::shared_ptr<const Schema> schema = store_->state()->FindTable(name);
  if (schema == nullptr) return NotFound("no table ", Quoted(name), Suggest(name, TableNames()));
  return DynamicTable(Access::MakeTable(store_, schema, std::nullopt));
}

std::vector<std::string> Database::TableNames() const {
  const std::shared_ptr<const store::State> state = store_->state();
  std::vector<std::string> names;
  for (const auto& [name, schema] : *state->catalog) names.push_back(name);
  return names;
}

Position Database::position() const { return store_->state()->position; }

Snapshot Database::snapshot() const { return Access::MakeSnapshot(store_); }

absl::StatusOr<Position> Database::PositionAt(uint64_t sequence) const {
  const std::shared_ptr<const store::State> state = store_->state();
  if (sequence > state->position.sequence) {
    return OutOfRange("position ", sequence, " is past the end of the log, which is at ",
                      state->position.sequence);
  }
  return state->history->At(sequence);
}

const std::filesystem::path& Database::folder() const { return store_->folder(); }

Position Snapshot::position() const { return state_->position; }

}  // namespace rowloom
