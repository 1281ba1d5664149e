// The one path from cells to a row. Reads, exports, full builds and increments all take it, which
// is why a base plus its changes equals a rebuild.
//
// Protobuf merges messages that are written one after another, so a row is its cells' payloads,
// concatenated, and no cell is parsed.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "record/field_codec.h"
#include "store/cell/cell_cursor.h"
#include "store/state.h"

namespace rowloom::store {

// Says whether a row's bytes belong in a view. Each thread calls a copy of its own.
using RowTest = std::function<absl::StatusOr<bool>(std::string_view wire)>;

// Reads chosen columns as rows. A row exists while it has the first, and passes the filter.
// Thread-safe.
class RowReader {
 public:
  enum class Defaults {
    kImplied,  // For protobuf's parser, which knows them.
    // For documents: a field without presence is written out as its default when its cell exists,
    // so that whoever reads the bytes can tell 0 from missing.
    kSpelledOut,
  };

  // Takes ids[index]: its first cell, and its bytes with the id field, which it may move away.
  using Visitor =
      absl::FunctionRef<absl::Status(size_t index, const StoredCell& first, std::string& wire)>;

  // The columns share no field.
  RowReader(std::shared_ptr<const Schema> schema, std::vector<int> columns, Defaults defaults,
            RowTest filter = nullptr);

  const Schema& schema() const { return *schema_; }
  std::span<const int> columns() const { return columns_; }
  bool has_filter() const { return filter_ != nullptr; }

  // Visits those of the rows that exist, in order.
  absl::Status Read(const State& state, std::span<const RowId> ids, Visitor visit) const;

  // For one thread. Must not outlive its reader or its state.
  class Scanner {
   public:
    Scanner(const RowReader& reader, const State& state, RowId first, RowId last);

    // Moves to the next row. False at the end.
    absl::StatusOr<bool> Next();
    // Moves to this row, which is later in key order than any before. False if it does not exist.
    absl::StatusOr<bool> Find(RowId id);

    RowId id() const { return id_; }
    std::string_view wire() const { return wire_; }

   private:
    // Reads the cells under the cursor that share an id, and says whether they make a row.
    absl::StatusOr<bool> ReadRow();
    absl::StatusOr<bool> End() const;

    const RowReader* reader_;
    RowTest filter_;
    absl::Status usable_;
    CellCursor cells_;
    RowId id_ = 0;
    std::string wire_;
  };

 private:
  struct Part {
    std::string_view column;
    std::string defaults;
  };

  void StartRow(RowId id, std::string& wire) const;
  // Sets `exists` if this is the first column and its cell is live. False if it is malformed.
  bool AppendCell(size_t part, std::string_view value, std::string& wire, bool& exists) const;

  std::shared_ptr<const Schema> schema_;
  std::vector<int> columns_;
  std::vector<Part> parts_;  // One for each of columns_.
  std::optional<record::FieldCodec> id_codec_;
  RowTest filter_;
};

// Replaces the content of `row`.
absl::Status ParseRow(RowId id, std::string_view wire, google::protobuf::Message& row);

}  // namespace rowloom::store
