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

 private:
  struct Member;
  struct Layout;
  struct Plan;

  struct Occurrence {
    size_t member;
    size_t arrival;  // Keeps a member's values in order.
    record::WireField wire;
  };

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
};

}  // namespace rowloom::format
