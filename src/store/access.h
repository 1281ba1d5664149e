// What stands behind the public handles, and the way in for Rowloom's own floors.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/database.h"
#include "store/cell/row_reader.h"
#include "store/store.h"
#include "store/write/cell_write.h"

namespace rowloom::store {

// Some columns of a table, as one program's row type sees them.
struct Binding {
  const RecordType& type() const {
    return declared_type.has_value() ? *declared_type : reader.schema().type;
  }
  // The table's schema now, which may have grown since `reader` was made.
  absl::StatusOr<std::shared_ptr<const Schema>> CurrentSchema() const;
  // The snapshot's state, or else the latest. InvalidArgument for another database's snapshot.
  absl::StatusOr<std::shared_ptr<const State>> StateOf(
      const std::optional<Snapshot>& snapshot) const;

  absl::Status NoSuchRow(RowId id) const;

  // Appends a delete if `row` is null, a put if `mask` is, and otherwise a patch. They point into
  // this binding.
  absl::Status Prepare(RowId id, const google::protobuf::Message* row,
                       const std::vector<std::string>* mask, const WriteOptions& options,
                       CellWrites& writes) const;

  std::shared_ptr<Store> store;
  RowReader reader;
  std::optional<RecordType> declared_type;  // Nullopt when the stored type is used.
  bool whole_rows = false;                  // It is a table's, not a column's or a view's.
};

class Access {
 public:
  static const std::shared_ptr<Store>& StoreOf(const Database& database) { return database.store_; }
  static const Store& StoreOf(const Snapshot& snapshot) { return *snapshot.store_; }
  static const std::shared_ptr<const State>& StateOf(const Snapshot& snapshot) {
    return snapshot.state_;
  }
  static const std::shared_ptr<const Binding>& BindingOf(const RowsHandle& rows) {
    return rows.binding_;
  }

  static Database MakeDatabase(std::shared_ptr<Store> store) { return Database(std::move(store)); }
  static Snapshot MakeSnapshot(const std::shared_ptr<Store>& store) {
    return {store, store->state()};
  }
  static TableHandle MakeTable(std::shared_ptr<Store> store,
                               const std::shared_ptr<const Schema>& schema,
                               std::optional<RecordType> declared_type);
};

}  // namespace rowloom::store
