// Parsed records of any format, kept as bytes until their type is known. Every parser writes a
// tape and one encoder reads it, so the input is read and decompressed only once.
//
//   tape:    notation (1) | BadRecords (1) | record* | 8 zeros
//   record:  line (varint) | members
//            or, if bad records are kept, line | its text (sized) | 0 | members
//            or, for one of those, line | its text | the fault (sized) | the keys that it added
//   added:   their number (varint) | (parent (varint) | name (sized))*
//   members: (key (varint) | its name (sized), on first use | value)* | 0
//   value:   token (1) | a number, sized bytes for text, members for an object,
//            or value* and kEnd for a list
//   number:  decimal places (4 bits), N (4 bits) | the low N bytes of its bits

#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "base/bytes.h"
#include "base/strings.h"
#include "format/byte_buffer.h"
#include "format/decimal.h"
#include "format/keys.h"
#include "format/scalar.h"

namespace rowloom::format {

enum class Token : char {
  kNull,
  kFalse,
  kTrue,
  kInt,
  kUint,
  kReal,
  kRounded,  // A whole kReal that was written with an exponent, and so may have lost digits.
  kDecimal,  // A kCell that spells a Decimal.
  kString,
  kCell,  // Text that may spell a number or a boolean.
  kObject,
  kList,
  kEnd,
};

enum class BadRecords : char { kRefuse, kKeep };

struct ParsedBatch {
  std::string tape;
  Notation notation = Notation::kPlain;
  Keys keys;
  uint64_t records = 0;
};

class TapeWriter {
 public:
  TapeWriter(Notation notation, BadRecords bad_records, size_t expected_bytes)
      : batch_{.notation = notation}, tape_(expected_bytes), bad_records_(bad_records) {
    tape_.Put(static_cast<char>(notation));
    tape_.Put(static_cast<char>(bad_records));
  }

  // `text` is the record as the input has it.
  void BeginRecord(uint64_t line, std::string_view text) {
    ++batch_.records;
    line_ = line;
    previous_ = kRecordKey;
    tape_.PutVarint(line);
    if (bad_records_ == BadRecords::kRefuse) return;
    tape_.PutSized(text);
    fault_offset_ = tape_.size();
    old_keys_ = batch_.keys.size();
    tape_.PutSized("");
  }

  // Takes the outcome of adding the record's members. A fault comes back, unless bad records are
  // kept: then it takes the members' place.
  absl::Status EndRecord(absl::Status outcome) {
    if (outcome.ok() || bad_records_ == BadRecords::kRefuse) return outcome;
    tape_.Truncate(fault_offset_);
    tape_.PutSized(ToStd(outcome.message()));
    tape_.PutVarint(batch_.keys.size() - old_keys_);
    for (KeyId id = old_keys_; id < batch_.keys.size(); ++id) {
      tape_.PutVarint(batch_.keys[id].parent);
      tape_.PutSized(batch_.keys[id].name);
    }
    return absl::OkStatus();
  }

  // Starts a member of a record or an object. Its value comes next.
  KeyId AddKey(KeyId parent, std::string_view name) {
    // Most records have their keys in the order of the one before.
    KeyId id = successors_[previous_];
    const Key& guess = batch_.keys[id];
    if (id == kRecordKey || guess.parent != parent || guess.name != name) [[unlikely]] {
      id = successors_[previous_] = batch_.keys.Intern(parent, name, line_);
    }
    previous_ = id;
    AddKeyAgain(id);
    if (id == successors_.size()) [[unlikely]] {
      successors_.push_back(kRecordKey);
      tape_.PutSized(name);
    }
    return id;
  }

  // The same, for a key that AddKey has returned.
  void AddKeyAgain(KeyId id) { tape_.PutVarint(id); }

  void AddNull() { Put(Token::kNull); }
  void AddBool(KeyId key, bool value) {
    Put(key, value ? Token::kTrue : Token::kFalse, trait::kBool);
  }
  void AddNumber(KeyId key, int64_t value) { Put(key, Token::kInt, TraitsOf(value), value); }
  void AddNumber(KeyId key, uint64_t value) { Put(key, Token::kUint, TraitsOf(value), value); }
  void AddReal(KeyId key, Token token, double value) {
    Put(key, token, trait::kReal, std::bit_cast<uint64_t>(value));
  }

  void AddString(KeyId key, std::string_view text) {
    if (!IsProse(key)) batch_.keys.NoteString(key, text, line_);
    Put(Token::kString);
    tape_.PutSized(text);
  }

  void AddSheetText(KeyId key, std::string_view text) {
    if ((batch_.keys[key].traits & trait::kOtherText) == 0) {
      batch_.keys.Note(key, IsFormattedNumber(text) ? trait::kNumericText : trait::kOtherText);
    }
    AddString(key, text);
  }

  // An empty cell is empty text in a text field, and a null in any other.
  void AddCell(KeyId key, std::string_view text) {
    if (!IsProse(key) && !text.empty()) {
      const std::optional<Decimal> number = Decimal::Parse(text);
      if (number && (number->places == 0 || !MayGroupWithPoints(batch_.notation))) {
        const Traits traits = number->places == 0 ? TraitsOf(number->digits) : trait::kReal;
        return Put(key, Token::kDecimal, traits, number->digits, number->places);
      }
      batch_.keys.NoteCell(key, text, batch_.notation, line_);
    }
    Put(Token::kCell);
    tape_.PutSized(text);
  }

  void BeginList(KeyId key) { Put(key, Token::kList, trait::kList); }
  void EndList() { Put(Token::kEnd); }
  void BeginObject(KeyId key) { Put(key, Token::kObject, trait::kObject); }
  // Ends an object or a record.
  void EndMembers() { tape_.PutVarint(kRecordKey); }

  ParsedBatch Finish() && {
    tape_.PutFixed(0);  // Lets the reader load every number as 8 bytes.
    batch_.tape = std::move(tape_).Take();
    batch_.tape.shrink_to_fit();
    return std::move(batch_);
  }

 private:
  bool IsProse(KeyId key) const { return (batch_.keys[key].traits & trait::kProse) != 0; }

  void Put(Token token) { tape_.Put(static_cast<char>(token)); }

  void Put(KeyId key, Token token, Traits traits) {
    batch_.keys.Note(key, traits);
    Put(token);
  }

  void Put(KeyId key, Token token, Traits traits, uint64_t bits, int places = 0) {
    batch_.keys.Note(key, traits);
    const uint64_t size = (std::bit_width(bits | 1) + 7) / 8;
    tape_.PutFixed(static_cast<uint64_t>(token) | (places << 4 | size) << 8, 2);
    tape_.PutFixed(bits, size);
  }

  ParsedBatch batch_;
  ByteBuffer tape_;
  BadRecords bad_records_;
  size_t fault_offset_ = 0;  // Of the current record.
  size_t old_keys_ = 0;      // Their number before it.
  uint64_t line_ = 0;
  KeyId previous_ = kRecordKey;
  std::vector<KeyId> successors_ = {kRecordKey};  // The key that last came after each key.
};

// A value, or the start of a list or an object.
struct Item {
  Decimal decimal() const { return {static_cast<int64_t>(bits), places}; }

  Token token = Token::kNull;
  Notation notation = Notation::kPlain;
  int places = 0;         // Of a kDecimal.
  uint64_t bits = 0;      // Of a number.
  std::string_view text;  // Points into the tape.
};

// Trusts its tape, which this process wrote.
class TapeReader {
 public:
  explicit TapeReader(std::string_view tape)
      : notation_(static_cast<Notation>(tape.front())),
        bad_records_(static_cast<BadRecords>(tape[1])),
        at_(tape.data() + 2),
        end_(tape.data() + tape.size() - sizeof(uint64_t)) {}

  // False at the end of the tape.
  bool NextRecord() {
    if (at_ == end_) return false;
    line_ = TakeVarint();
    if (bad_records_ == BadRecords::kRefuse) return true;
    text_ = TakeSized();
    fault_ = TakeSized();
    for (uint64_t added = fault_.empty() ? 0 : TakeVarint(); added > 0; --added) {
      keys_.push_back({static_cast<KeyId>(TakeVarint()), TakeSized()});
    }
    members_ = at_;
    old_keys_ = keys_.size();
    return true;
  }

  BadRecords bad_records() const { return bad_records_; }
  // These three are for a tape that keeps bad records. One with a fault has no members.
  std::string_view text() const { return text_; }
  std::string_view fault() const { return fault_; }
  // Moves to the end of the record, from anywhere inside it.
  void SkipRecord() {
    if (!fault_.empty()) return;
    at_ = members_;
    keys_.resize(old_keys_);
    SkipValue(kRecordKey, Token::kObject);
  }

  // kRecordKey after the last member.
  KeyId NextKey(KeyId parent) {
    const auto id = static_cast<KeyId>(TakeVarint());
    if (id == keys_.size()) [[unlikely]]
      keys_.push_back({parent, TakeSized()});
    return id;
  }

  [[gnu::always_inline]] Item NextItem() {
    Item item{.token = static_cast<Token>(*at_++), .notation = notation_};
    if (item.token >= Token::kInt && item.token <= Token::kDecimal) {
      const auto shape = static_cast<uint8_t>(*at_++);
      const int size = shape & 15;
      item.places = shape >> 4;
      item.bits = LoadFixed<uint64_t>(at_) & (UINT64_MAX >> (64 - 8 * size));
      at_ += size;
    } else if (item.token == Token::kString || item.token == Token::kCell) {
      item.text = TakeSized();
    }
    return item;
  }

  uint64_t line() const { return line_; }
  std::string_view name(KeyId id) const { return keys_[id].name; }
  KeyId parent(KeyId id) const { return keys_[id].parent; }

 private:
  struct KnownKey {
    KeyId parent = kRecordKey;
    std::string_view name;
  };

  void SkipValue(KeyId key, Token token) {
    if (token == Token::kObject) {
      while (const KeyId member = NextKey(key)) SkipValue(member, NextItem().token);
    } else if (token == Token::kList) {
      while ((token = NextItem().token) != Token::kEnd) SkipValue(key, token);
    }
  }

  uint64_t TakeVarint() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(*at_++);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }

  std::string_view TakeSized() {
    const size_t size = TakeVarint();
    return {std::exchange(at_, at_ + size), size};
  }

  Notation notation_;
  BadRecords bad_records_;
  const char* at_;
  const char* end_;
  uint64_t line_ = 0;
  std::vector<KnownKey> keys_{1};
  std::string_view text_;
  std::string_view fault_;
  const char* members_ = nullptr;  // Of the current record.
  size_t old_keys_ = 0;            // Their number before it.
};

}  // namespace rowloom::format
