// Rows from cells. Protobuf merges messages that are written one after another, so a row is its
// cells' payloads, concatenated, and no cell is parsed.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kv/engine.h"
#include "record/field_codec.h"
#include "store/cell/cell_cursor.h"
#include "store/schema/schema.h"

namespace rowloom::store {

// Reads chosen columns as rows. A row exists while it has the first. Thread-safe.
class RowReader {
 public:
  enum class Defaults {
    kImplied,  // For protobuf's parser, which knows them.
    // For documents: a field without presence is written out as its default when its cell exists,
    // so that whoever reads the bytes can tell 0 from missing.
    kSpelledOut,
  };

  // The columns share no field.
  RowReader(std::shared_ptr<const Schema> schema, std::vector<int> columns, Defaults defaults);

  const Schema& schema() const { return *schema_; }
  std::span<const int> columns() const { return columns_; }

  // Sets `wire` to the row, id field included. Returns the version of the row's first cell, or
  // nullopt if there is no such row.
  absl::StatusOr<std::optional<uint64_t>> Read(const kv::Snapshot& snapshot, RowId id,
                                               std::string& wire) const;

  // For one thread. Must not outlive its reader or its snapshot.
  class Scanner {
   public:
    Scanner(const RowReader& reader, const kv::Snapshot& snapshot, RowId first, RowId last);

    // Moves to the next row. False at the end.
    absl::StatusOr<bool> Next();

    RowId id() const { return id_; }
    std::string_view wire() const { return wire_; }

   private:
    const RowReader* reader_;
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
  // Sets `version` if this is the first column and its cell is live. False if it is malformed.
  bool AppendCell(size_t part, std::string_view value, std::string& wire,
                  std::optional<uint64_t>& version) const;

  std::shared_ptr<const Schema> schema_;
  std::vector<int> columns_;
  std::vector<Part> parts_;  // One for each of columns_.
  std::optional<record::FieldCodec> id_codec_;
};

// Replaces the content of `row`.
absl::Status ParseRow(RowId id, std::string_view wire, google::protobuf::Message& row);

}  // namespace rowloom::store
