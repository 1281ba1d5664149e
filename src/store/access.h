// What stands behind the public handles, and the way in for Rowloom's own floors.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "rowloom/database.h"
#include "store/cell/row_reader.h"
#include "store/store.h"

namespace rowloom::store {

// Some columns of a table, as one program's row type sees them.
struct Binding {
  const RecordType& type() const {
    return declared_type.has_value() ? *declared_type : reader.schema().type;
  }
  // The table's schema now, which may have grown since `reader` was made.
  std::shared_ptr<const Schema> CurrentSchema() const;

  // Fills payloads[i] for each of the reader's columns.
  absl::Status Encode(RowId id, const google::protobuf::Message& row,
                      std::span<std::string> payloads) const;
  // Returns the version of the row's first cell, or NotFound.
  absl::StatusOr<uint64_t> Read(RowId id, const ReadOptions& options,
                                google::protobuf::Message& row) const;

  std::shared_ptr<Store> store;
  RowReader reader;
  std::optional<RecordType> declared_type;  // Nullopt when the stored type is used.
};

class Access {
 public:
  static const std::shared_ptr<Store>& StoreOf(const Database& database) { return database.store_; }
  static const Binding& BindingOf(const TableHandle& table) { return *table.binding_; }
  static const Binding& BindingOf(const ColumnHandle& column) { return *column.binding_; }

  static Database MakeDatabase(std::shared_ptr<Store> store) { return Database(std::move(store)); }
  static Snapshot MakeSnapshot(const std::shared_ptr<Store>& store) {
    return {store, store->state()};
  }
  static TableHandle MakeTable(std::shared_ptr<Store> store,
                               const std::shared_ptr<const Schema>& schema,
                               std::optional<RecordType> declared_type);

  // The snapshot's state, or else the latest. InvalidArgument for another database's snapshot.
  static absl::StatusOr<std::shared_ptr<const State>> StateOf(
      const Store& store, const std::optional<Snapshot>& snapshot);
};

absl::Status NoSuchRow(const RowReader& reader, RowId id);

}  // namespace rowloom::store
