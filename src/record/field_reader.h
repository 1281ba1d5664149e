#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "record/field_codec.h"
#include "rowloom/record.h"

namespace rowloom::record {

// Picks chosen fields out of a document's wire bytes in one pass, and allocates nothing once it
// is warm. For one thread; copy it for another.
class FieldReader {
 public:
  // `fields` are distinct, and their RecordType must outlive the reader.
  explicit FieldReader(std::span<const Field* const> fields);

  // Replaces the values. Text points into `wire`. DataLoss if the bytes are malformed.
  absl::Status Read(std::string_view wire);

  size_t size() const { return codecs_.size(); }
  const Field& field(size_t i) const { return codecs_[i].field(); }
  // The values of fields[i]: none if it is missing, and one at most unless it is repeated.
  std::span<const Value> values(size_t i) const { return values_[i]; }

 private:
  int SlotOf(int number) const;

  std::vector<FieldCodec> codecs_;
  std::vector<int> slot_by_number_;  // Covers the low numbers; -1 where no field is chosen.
  std::vector<std::vector<Value>> values_;
};

}  // namespace rowloom::record
