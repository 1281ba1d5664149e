#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "format/byte_buffer.h"
#include "record/wire.h"
#include "rowloom/position.h"
#include "rowloom/record.h"

namespace rowloom::format {

// Turns rows into JSON objects, straight from their wire bytes. For one thread; copy it for
// another.
//
// Fields go under their own names, integers exact to the digit, enums by name, bytes as base64,
// and messages and maps as objects. A field that the bytes lack is left out. Of a single field
// that appears twice, the last counts.
class JsonWriter {
 public:
  enum class IdField {
    kFirst,  // fields[0] is the id field.
    kNone,   // The type has none. Objects start with "id", or "_id" if a field has that name.
  };

  // `fields` are fields of `type`, in the order to print.
  JsonWriter(RecordType type, std::span<const Field* const> fields,
             IdField id_field = IdField::kFirst);

  // Appends one object, without a line end. DataLoss if the bytes are malformed; `out` is then as
  // it was.
  absl::Status Append(RowId id, std::string_view wire, std::string& out);

  // One value of a row. Both are empty if the row lacks it.
  struct Cell {
    std::string_view json;  // Valid until the next row.
    std::string_view text;  // Of a single string; points into the wire bytes.
  };

  // Sets `cells` to the id, and then the value of each of fields().
  absl::Status Split(RowId id, std::string_view wire, std::vector<Cell>& cells);

  const std::string& id_name() const;
  // Without the id field.
  std::span<const Field* const> fields() const;

 private:
  struct Member;
  struct Layout;
  struct Plan;

  struct Occurrence {
    size_t member;
    size_t arrival;  // Keeps a member's values in order.
    record::WireField wire;
  };

  // Where one of the row's own members starts in line_.
  struct Start {
    size_t member;
    size_t offset;
    std::string_view content;
  };

  absl::Status WriteLine(RowId id, std::string_view wire);

  // Each of these returns false if the bytes are malformed.
  bool Collect(const Layout& layout, std::string_view wire);
  bool AppendMembers(const Layout& layout, std::string_view wire, int depth, ByteBuffer& out);
  bool AppendValues(const Member& member, const record::WireField& wire, int depth,
                    ByteBuffer& out);
  bool AppendMessage(const Layout& layout, std::string_view wire, int depth, ByteBuffer& out);
  bool AppendMapEntry(const Layout& layout, std::string_view wire, int depth, ByteBuffer& out);

  std::shared_ptr<const Plan> plan_;
  std::vector<Occurrence> found_;  // A stack, with a run for each message being written.
  std::vector<Value> values_;
  ByteBuffer line_;
  std::vector<Start> starts_;
};

}  // namespace rowloom::format
