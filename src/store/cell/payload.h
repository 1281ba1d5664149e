#pragma once

#include <string_view>

#include "record/wire.h"

namespace rowloom::store {

// Steps through the field occurrences of a payload.
class PayloadFields {
 public:
  explicit PayloadFields(std::string_view payload) : rest_(payload) { Next(); }

  // False at the end, and at malformed bytes.
  bool valid() const { return !bytes_.empty(); }
  bool malformed() const { return malformed_; }

  const record::WireField& field() const { return field_; }
  int number() const { return field_.number; }
  // The occurrence with its tag.
  std::string_view bytes() const { return bytes_; }

  void Next() {
    const std::string_view start = rest_;
    malformed_ = !rest_.empty() && !record::ConsumeField(rest_, field_);
    bytes_ = malformed_ ? std::string_view() : start.substr(0, start.size() - rest_.size());
  }

 private:
  std::string_view rest_;
  std::string_view bytes_;
  record::WireField field_;
  bool malformed_ = false;
};

}  // namespace rowloom::store
