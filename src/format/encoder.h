// From a tape to wire bytes, byte for byte as protobuf's deterministic serializer writes them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/position.h"
#include "rowloom/record.h"

namespace rowloom::format {

// What the records become.
struct Destination {
  RecordType type;
  int id_field = 0;  // Its number, or 0 if the type has none. It is never encoded.
  // The record's key that holds its id. If empty, records are numbered.
  std::optional<std::string> id_key;
  // Numbers of the fields that a record may not have, because they are not in this column.
  std::vector<int> foreign_fields;
  std::string column;  // For messages.
  // An import has given an inferred type a field for each key that has a value, and has options
  // that messages may advise. Otherwise a key without a field is an error in any type.
  bool is_import = true;
};

struct EncodedRecord {
  RowId id = 0;
  std::string_view payload;
  // Numbers of the fields that the record names but leaves without bytes, or displaces from a
  // oneof.
  std::span<const int> cleared;
};

struct RejectedRecord {
  std::string file;
  uint64_t line = 0;
  std::string reason;
  std::string text;
};

struct EncodedBatch {
  // Where a record ends in `bytes` and in `cleared`.
  struct End {
    RowId id = 0;
    size_t bytes = 0;
    size_t cleared = 0;
  };

  size_t size() const { return ends.size(); }
  EncodedRecord operator[](size_t i) const {
    const End start = i == 0 ? End{} : ends[i - 1];
    const End& end = ends[i];
    return {end.id, std::string_view(bytes).substr(start.bytes, end.bytes - start.bytes),
            std::span(cleared).subspan(start.cleared, end.cleared - start.cleared)};
  }

  std::vector<End> ends;
  std::string bytes;
  std::vector<int> cleared;
  // Numbers of the fields that any of the records names, less the id field.
  std::vector<int> fields;
  std::vector<RejectedRecord> rejected;
};

// `first_number` is the first record's id if they are numbered. InvalidArgument, with the file,
// line and field, for a record that does not fit, unless the tape keeps bad records.
absl::StatusOr<EncodedBatch> Encode(const Destination& destination, std::string_view tape,
                                    std::string_view file, RowId first_number);

}  // namespace rowloom::format
