#include "record/field_reader.h"

#include <algorithm>

#include "base/status.h"

namespace rowloom::record {
namespace {

constexpr int kMaxDirectNumber = 16384;

}  // namespace

FieldReader::FieldReader(std::span<const Field* const> fields) : values_(fields.size()) {
  for (const Field* field : fields) {
    const size_t covered = std::min(field->number, kMaxDirectNumber) + 1;
    slot_by_number_.resize(std::max(slot_by_number_.size(), covered), -1);
    if (field->number <= kMaxDirectNumber) {
      slot_by_number_[field->number] = static_cast<int>(codecs_.size());
    }
    codecs_.emplace_back(*field);
  }
}

int FieldReader::SlotOf(int number) const {
  if (static_cast<size_t>(number) < slot_by_number_.size()) return slot_by_number_[number];
  if (number <= kMaxDirectNumber) return -1;
  const auto found = std::ranges::find(
      codecs_, number, [](const FieldCodec& codec) { return codec.field().number; });
  return found == codecs_.end() ? -1 : static_cast<int>(found - codecs_.begin());
}

absl::Status FieldReader::Read(std::string_view wire) {
  for (std::vector<Value>& values : values_) values.clear();
  WireField next;
  while (!wire.empty()) {
    if (!ConsumeField(wire, next)) return DataLoss("a document's bytes are malformed");
    const int slot = SlotOf(next.number);
    if (slot < 0) continue;
    if (!field(slot).repeated) values_[slot].clear();
    if (!codecs_[slot].Decode(next, values_[slot])) {
      return DataLoss("a document's field ", Quoted(field(slot).name), " is malformed");
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom::record
