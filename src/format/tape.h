// Parsed records of any format, kept as bytes until their type is known. Every parser writes a
// tape and one encoder reads it, so the input is read and decompressed only once.
//
//   tape:    record*
//   record:  line (varint) | members
//   members: (key (varint) | its name (sized), on first use | value)* | 0
//   value:   token (1) | 8 bytes for a number, sized bytes for text, members for an object,
//            or value* and kEnd for a list

#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "format/json_text.h"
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
  kString,
  kCell,       // Text that may spell a number or a boolean.
  kCommaCell,  // The same, where a comma may be the decimal mark.
  kObject,
  kList,
  kEnd,
};

inline DecimalMark MarkOf(Token cell) {
  return cell == Token::kCommaCell ? DecimalMark::kPointOrComma : DecimalMark::kPoint;
}

struct ParsedBatch {
  std::string tape;
  Keys keys;
  uint64_t records = 0;
};

class TapeWriter {
 public:
  explicit TapeWriter(size_t expected_bytes) { batch_.tape.resize(expected_bytes); }

  void BeginRecord(uint64_t line) {
    ++batch_.records;
    line_ = line;
    previous_ = kRecordKey;
    PutVarint(line);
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
    PutVarint(id);
    if (id == successors_.size()) [[unlikely]] {
      successors_.push_back(kRecordKey);
      PutSized(name);
    }
    return id;
  }

  void AddNull() { Put(Token::kNull); }
  void AddBool(KeyId key, bool value) {
    Put(key, value ? Token::kTrue : Token::kFalse, trait::kBool);
  }
  void AddNumber(KeyId key, int64_t value) { Put(key, Token::kInt, TraitsOf(value), value); }
  void AddNumber(KeyId key, uint64_t value) { Put(key, Token::kUint, TraitsOf(value), value); }
  void AddNumber(KeyId key, double value) { Put(key, Token::kReal, trait::kReal, value); }

  void AddString(KeyId key, std::string_view text) {
    Put(key, Token::kString,
        IsText(key) || !ParseNonFinite(text) ? trait::kText : trait::kNonFinite);
    PutSized(text);
  }

  // An empty cell is empty text in a text field, and a null in any other.
  void AddCell(KeyId key, Token cell, std::string_view text) {
    Put(key, cell, IsText(key) || text.empty() ? 0 : ParseScalar(text, MarkOf(cell)).traits);
    PutSized(text);
  }

  void BeginList(KeyId key) { Put(key, Token::kList, trait::kList); }
  void EndList() { Put(Token::kEnd); }
  void BeginObject(KeyId key) { Put(key, Token::kObject, trait::kObject); }
  // Ends an object or a record.
  void EndMembers() { PutVarint(kRecordKey); }

  ParsedBatch Finish() && {
    batch_.tape.resize(size_);
    return std::move(batch_);
  }

 private:
  bool IsText(KeyId key) const { return (batch_.keys[key].traits & trait::kText) != 0; }

  // Writing through a pointer is several times as fast as std::string's appends.
  char* Extend(size_t size) {
    if (size_ + size > batch_.tape.size()) [[unlikely]]
      batch_.tape.resize(2 * (size_ + size));
    return batch_.tape.data() + std::exchange(size_, size_ + size);
  }

  void Put(Token token) { *Extend(1) = static_cast<char>(token); }

  void Put(KeyId key, Token token, Traits traits) {
    batch_.keys.Note(key, traits);
    Put(token);
  }

  template <typename Number>
  void Put(KeyId key, Token token, Traits traits, Number value) {
    Put(key, token, traits);
    std::memcpy(Extend(sizeof(value)), &value, sizeof(value));
  }

  void PutVarint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) *Extend(1) = static_cast<char>(value | 0x80);
    *Extend(1) = static_cast<char>(value);
  }

  void PutSized(std::string_view text) {
    PutVarint(text.size());
    text.copy(Extend(text.size()), text.size());
  }

  ParsedBatch batch_;
  size_t size_ = 0;  // Of the tape's used part.
  uint64_t line_ = 0;
  KeyId previous_ = kRecordKey;
  std::vector<KeyId> successors_ = {kRecordKey};  // The key that last came after each key.
};

// A value, or the start of a list or an object.
struct Item {
  Token token = Token::kNull;
  uint64_t bits = 0;      // Of a number.
  std::string_view text;  // Points into the tape.

  bool is_cell() const { return token == Token::kCell || token == Token::kCommaCell; }
};

// Trusts its tape, which this process wrote.
class TapeReader {
 public:
  explicit TapeReader(std::string_view tape) : at_(tape.data()), end_(at_ + tape.size()) {}

  // False at the end of the tape.
  bool NextRecord() {
    if (at_ == end_) return false;
    line_ = TakeVarint();
    return true;
  }

  // kRecordKey after the last member.
  KeyId NextKey(KeyId parent) {
    const auto id = static_cast<KeyId>(TakeVarint());
    if (id == keys_.size()) [[unlikely]]
      keys_.push_back({parent, TakeSized()});
    return id;
  }

  Item NextItem() {
    Item item{.token = static_cast<Token>(*at_++)};
    if (item.token >= Token::kInt && item.token <= Token::kReal) {
      item.bits = LoadFixed<uint64_t>(std::exchange(at_, at_ + sizeof(item.bits)));
    } else if (item.token >= Token::kString && item.token <= Token::kCommaCell) {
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

  const char* at_;
  const char* end_;
  uint64_t line_ = 0;
  std::vector<KnownKey> keys_{1};
};

}  // namespace rowloom::format
