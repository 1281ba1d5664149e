#include "format/encoder.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <utility>

#include "format/convert.h"
#include "format/json_text.h"
#include "format/limits.h"
#include "format/parser.h"
#include "format/shortcut.h"
#include "record/field_codec.h"

namespace rowloom::format {
namespace {

constexpr std::string_view kTwice = "the record has it twice; remove one";
constexpr std::string_view kNullElement = "a list or map cannot hold null; remove it";

// A field, with what it takes to encode it.
struct Slot {
  Slot(const RecordType& type, const Field& of)
      : field(of),
        codec(of),
        shortcut(of.repeated ? Shortcut::kNone : ShortcutOf(of)),
        tag(static_cast<uint32_t>(of.number) << 3 | static_cast<uint32_t>(codec.wire_type())),
        oneof(of.descriptor->real_containing_oneof()),
        spelling(type.inferred() ? Spelling::kExact : Spelling::kLenient) {
    if (field.kind != FieldKind::kMessage) return;
    nested = type.NestedType(field);
    if (!field.descriptor->is_map()) return;
    for (const Field& part : nested->fields()) map_entry.emplace_back(*nested, part);
  }

  const Field& field;
  record::FieldCodec codec;
  Shortcut shortcut;
  uint32_t tag;
  const google::protobuf::OneofDescriptor* oneof;
  Spelling spelling;
  std::optional<RecordType> nested;
  std::vector<Slot> map_entry;  // A map's key and value.
};

// What one key of the tape stands for.
struct Binding {
  bool is_bound = false;
  bool is_id = false;
  std::unique_ptr<Slot> slot;  // Null for a key that has no field.
};

// The bytes of one field of the message that is being written.
struct Extent {
  int number;
  KeyId key;
  size_t start;
  size_t size;
};

// True if the one value in `field` is zero, false or empty: all such are zero bytes after the tag.
bool HoldsDefault(std::string_view field) {
  uint64_t tag = 0;
  return ConsumeVarint(field, tag) && field.find_first_not_of('\0') == std::string_view::npos;
}

bool IsNull(const Item& item, FieldKind kind) {
  return item.token == Token::kNull ||
         (item.token == Token::kCell && item.text.empty() && kind != FieldKind::kString);
}

bool IsInt64(const Item& item) {
  return item.token == Token::kInt || (item.token == Token::kDecimal && item.places == 0);
}

// False, with nothing written, unless the item is plainly of the field's own type.
[[gnu::always_inline]] inline bool EncodeByShortcut(const Slot& slot, const Item& item,
                                                    ByteBuffer& out) {
  const bool is_default = item.bits == 0 && item.text.empty();
  if (is_default && !slot.codec.has_presence()) return false;
  if (slot.shortcut == Shortcut::kInt64 && IsInt64(item)) {
    out.PutVarint(slot.tag);
    out.PutVarint(item.bits);
  } else if (slot.shortcut == Shortcut::kDouble &&
             (item.token == Token::kReal || (item.token == Token::kDecimal && item.places > 0))) {
    out.PutVarint(slot.tag);
    out.PutFixed(item.places > 0 ? std::bit_cast<uint64_t>(item.decimal().ToDouble()) : item.bits);
  } else if (slot.shortcut == Shortcut::kString &&
             (item.token == Token::kString || item.token == Token::kCell)) {
    out.PutVarint(slot.tag);
    out.PutSized(item.text);
  } else {
    return false;
  }
  return true;
}

class Encoder {
 public:
  Encoder(const Destination& destination, std::string_view tape, std::string_view file)
      : destination_(destination), tape_(tape), file_(file), payloads_(tape.size()) {
    const Field* id_field = destination.type.FieldByNumber(destination.id_field);
    if (id_field != nullptr && id_field->kind == FieldKind::kUint) id_kind_ = FieldKind::kUint;
  }

  absl::StatusOr<EncodedBatch> Run(RowId number) && {
    for (; tape_.NextRecord(); ++number) {
      id_ = destination_.id_key ? std::nullopt : std::optional(number);
      if (!tape_.fault().empty()) [[unlikely]] {
        Reject(tape_.fault());
      } else if (absl::Status status = EncodeRecord(); !status.ok()) [[unlikely]] {
        if (tape_.bad_records() == BadRecords::kRefuse) return status;
        Reject(ToStd(status.message()));
      }
    }
    batch_.bytes = std::move(payloads_).Take();
    return std::move(batch_);
  }

 private:
  absl::Status EncodeRecord() {
    RETURN_IF_ERROR(EncodeMembers(destination_.type, kRecordKey, 0, payloads_));
    if (!id_) return MissingId();
    batch_.ends.push_back({*id_, payloads_.size(), batch_.cleared.size()});
    return absl::OkStatus();
  }

  // Takes back what the current record has written, and sets it aside.
  [[gnu::cold]] void Reject(std::string_view message) {
    const EncodedBatch::End last = batch_.ends.empty() ? EncodedBatch::End() : batch_.ends.back();
    payloads_.Truncate(last.bytes);
    batch_.cleared.resize(last.cleared);
    extents_.clear();
    tape_.SkipRecord();
    message.remove_prefix(BadInput({file_, tape_.line()}).message().size());
    batch_.rejected.push_back(
        {std::string(file_), tape_.line(), std::string(message), std::string(tape_.text())});
  }

  absl::Status EncodeMembers(const RecordType& type, KeyId parent, int depth, ByteBuffer& out) {
    const size_t first = extents_.size();
    bool is_plain = true;  // Fields come in order, and none is in a oneof.
    int previous = 0;
    while (const KeyId key = tape_.NextKey(parent)) {
      if (key >= bindings_.size() || !bindings_[key].is_bound) [[unlikely]] {
        RETURN_IF_ERROR(Bind(type, key));
        bindings_[key].is_bound = true;
      }
      const Item item = tape_.NextItem();
      const Slot* slot = bindings_[key].slot.get();
      if (bindings_[key].is_id) {
        RETURN_IF_ERROR(TakeId(key, item));
      } else if (slot == nullptr && item.token == Token::kList) {
        // Inference gives a field to every key that has a value, so only nulls can follow.
        if (tape_.NextItem().token != Token::kEnd) return Refuse(key, kNullElement);
      }
      if (slot == nullptr) continue;

      const size_t start = out.size();
      if (!EncodeByShortcut(*slot, item, out)) {
        RETURN_IF_ERROR(EncodeField(*slot, key, item, depth, out));
      }
      const int number = slot->field.number;
      if (depth == 0 && out.size() == start) batch_.cleared.push_back(number);
      extents_.emplace_back() = {number, key, start, out.size() - start};
      is_plain &= std::exchange(previous, number) < number && slot->oneof == nullptr;
    }
    if (!is_plain) RETURN_IF_ERROR(Arrange(std::span(extents_).subspan(first), depth, out));
    extents_.resize(first);
    return absl::OkStatus();
  }

  absl::Status Bind(const RecordType& type, KeyId key) {
    if (key >= bindings_.size()) bindings_.resize(key + 1);
    Binding& binding = bindings_[key];

    const std::string_view name = tape_.name(key);
    const Field* field = FieldForKey(type, name);
    if (tape_.parent(key) == kRecordKey) {
      const int number = field != nullptr ? field->number : -1;
      const bool is_id_field = number == destination_.id_field;
      const bool is_foreign = std::ranges::count(destination_.foreign_fields, number) > 0;
      binding.is_id =
          name == destination_.id_key || (is_id_field && field->name == destination_.id_key);
      if (binding.is_id && (field == nullptr || is_id_field || is_foreign)) return absl::OkStatus();
      if (is_id_field) {
        return Refuse(key, "this is the table's id field, so drop --id and --row-numbers");
      }
      if (is_foreign && destination_.column.empty()) {
        return Refuse(key, "no default column holds it; name a column for it with --column");
      }
      if (is_foreign) {
        return Refuse(key, "it is not in column ", Quoted(destination_.column),
                      "; write it to its own column with --column");
      }
      if (field != nullptr) batch_.fields.push_back(number);
    }
    if (type.fields().size() > 1 && FieldForKey(type, kInnerListField) != nullptr) {
      return Refuse(tape_.parent(key), "it mixes lists and objects; keep to one of them");
    }
    if (field != nullptr) {
      binding.slot = std::make_unique<Slot>(type, *field);
    } else if (type.inferred() && !destination_.is_import) {
      return Refuse(key, "only an import adds fields, and the table has ",
                    type.FindField(name).status().message());
    } else if (!type.inferred()) {
      return Refuse(key, "the declared type ", type.name(), " has ",
                    type.FindField(name).status().message());
    }
    return absl::OkStatus();
  }

  absl::Status TakeId(KeyId key, const Item& item) {
    if (id_) return Refuse(key, kTwice);
    if (IsInt64(item) && id_kind_ == FieldKind::kInt) {
      id_ = static_cast<RowId>(item.bits);
      return absl::OkStatus();
    }
    const absl::StatusOr<RowId> id = ConvertId(item, id_kind_);
    if (!id.ok()) return Refuse(key, id.status().message());
    id_ = *id;
    return absl::OkStatus();
  }

  absl::Status EncodeField(const Slot& slot, KeyId key, const Item& item, int depth,
                           ByteBuffer& out) {
    if (IsNull(item, slot.field.kind)) return absl::OkStatus();
    if (slot.field.repeated) return EncodeRepeated(slot, key, item, depth, out);
    const size_t start = out.size();
    RETURN_IF_ERROR(EncodeValue(slot, key, item, depth, out));
    if (!slot.codec.has_presence() && HoldsDefault(out.view().substr(start))) {
      out.Truncate(start);
    }
    return absl::OkStatus();
  }

  absl::Status EncodeValue(const Slot& slot, KeyId key, const Item& item, int depth,
                           ByteBuffer& out) {
    Value value;
    if (slot.nested && item.token == Token::kObject) {
      ByteBuffer& nested = nested_[depth];
      nested.Truncate(0);
      RETURN_IF_ERROR(EncodeMembers(*slot.nested, key, depth + 1, nested));
      value = nested.view();
    } else if (!Convert(item, slot.field.kind, slot.spelling, value, text_)) {
      return Misfit(slot, key, item);
    }
    return Append(slot, {&value, 1}, out).ok() ? absl::OkStatus() : Misfit(slot, key, item);
  }

  absl::Status EncodeRepeated(const Slot& slot, KeyId key, const Item& item, int depth,
                              ByteBuffer& out) {
    if (item.token == Token::kCell && item.text.empty()) return absl::OkStatus();
    if (!slot.map_entry.empty()) return EncodeMap(slot, key, item, depth, out);
    if (item.token == Token::kCell && item.text.starts_with('[')) {
      return Refuse(key,
                    "a cell holds one value, not a list; for lists in JSON, end the column's name "
                    "with :json");
    }
    if (item.token != Token::kList) return EncodeValue(slot, key, item, depth, out);

    // Numbers are packed, so the codec needs them all at once.
    const bool is_number = slot.codec.wire_type() != record::WireType::kSized;
    numbers_.clear();
    for (Item element; (element = tape_.NextItem()).token != Token::kEnd;) {
      if (!is_number) {
        RETURN_IF_ERROR(EncodeValue(slot, key, element, depth, out));
      } else if (!Convert(element, slot.field.kind, slot.spelling, numbers_.emplace_back(),
                          text_)) {
        return Misfit(slot, key, element);
      }
    }
    const absl::Status packed = is_number ? Append(slot, numbers_, out) : absl::OkStatus();
    return packed.ok() ? packed : Refuse(key, packed.message(), "; correct the value");
  }

  // Entries go by ascending key, and hold their key and value even when those are defaults.
  absl::Status EncodeMap(const Slot& slot, KeyId key, const Item& item, int depth,
                         ByteBuffer& out) {
    if (item.token != Token::kObject) return Misfit(slot, key, item);
    const Slot& key_slot = slot.map_entry[0];
    std::map<Value, ByteBuffer> entries;
    while (const KeyId member = tape_.NextKey(key)) {
      const Item name{.token = Token::kString, .text = tape_.name(member)};
      Value order;
      if (!Convert(name, key_slot.field.kind, key_slot.spelling, order, text_)) {
        return Misfit(key_slot, member, name);
      }
      if (const auto* real = std::get_if<double>(&order)) order = static_cast<int64_t>(*real);
      const auto [entry, is_new] = entries.try_emplace(order);
      if (!is_new) return Refuse(member, kTwice);
      RETURN_IF_ERROR(EncodeValue(key_slot, member, name, depth, entry->second));
      RETURN_IF_ERROR(
          EncodeValue(slot.map_entry[1], member, tape_.NextItem(), depth, entry->second));
    }
    for (const auto& [order, entry] : entries) {
      const Value value = entry.view();
      RETURN_IF_ERROR(Append(slot, {&value, 1}, out));
    }
    return absl::OkStatus();
  }

  absl::Status Append(const Slot& slot, std::span<const Value> values, ByteBuffer& out) {
    wire_.clear();
    RETURN_IF_ERROR(slot.codec.Append(values, wire_));
    out.Put(wire_);
    return absl::OkStatus();
  }

  // Puts a message's fields, which end `out`, in the order of their numbers.
  absl::Status Arrange(std::span<Extent> extents, int depth, ByteBuffer& out) {
    const size_t start = extents.front().start;
    std::ranges::sort(extents, {}, &Extent::number);
    wire_ = out.view().substr(start);
    out.Truncate(start);
    for (size_t i = 0; i < extents.size(); ++i) {
      const Extent& extent = extents[i];
      if (i > 0 && extents[i - 1].number == extent.number) {
        return Refuse(extent.key, kTwice);
      }
      out.Put(std::string_view(wire_).substr(extent.start - start, extent.size));
      if (extent.size > 0 && bindings_[extent.key].slot->oneof != nullptr) {
        RETURN_IF_ERROR(TakeOneof(extent, extents, depth));
      }
    }
    return absl::OkStatus();
  }

  absl::Status TakeOneof(const Extent& chosen, std::span<const Extent> extents, int depth) {
    const google::protobuf::OneofDescriptor& oneof = *bindings_[chosen.key].slot->oneof;
    for (int i = 0; i < oneof.field_count(); ++i) {
      const int number = oneof.field(i)->number();
      const auto other = std::ranges::find(extents, number, &Extent::number);
      if (other == extents.end()) {
        if (depth == 0) batch_.cleared.push_back(number);
      } else if (number != chosen.number && other->size > 0) {
        return Refuse(chosen.key, "it shares the oneof ", Quoted(oneof.name()), " with ",
                      Quoted(tape_.name(other->key)), "; keep only one of them");
      }
    }
    return absl::OkStatus();
  }

  [[gnu::cold]] absl::Status MissingId() const {
    std::vector<std::string> names;
    for (KeyId key = 1; key < bindings_.size(); ++key) {
      if (tape_.parent(key) == kRecordKey) names.emplace_back(tape_.name(key));
    }
    const std::string& id = *destination_.id_key;
    if (!destination_.is_import || std::ranges::count(names, id) > 0) {
      return BadInput({file_, tape_.line()}, "the record lacks its id, field ", Quoted(id),
                      "; add it, or remove the record");
    }
    return BadInput({file_, tape_.line()}, "the record has no field ", Quoted(id),
                    " for its id, so pass --row-numbers or --id FIELD", Suggest(id, names));
  }

  [[gnu::cold]] absl::Status Misfit(const Slot& slot, KeyId key, const Item& item) const {
    if (item.token == Token::kNull) return Refuse(key, kNullElement);
    std::string_view remedy;
    if (item.token == Token::kCell && IsFormattedNumber(item.text) &&
        (ParseScalar(item.text, item.notation).traits & (trait::kText | trait::kMaybeGrouped)) !=
            0) {
      remedy = ", or pass --decimal point or --decimal comma";
    } else if (slot.spelling == Spelling::kExact && !slot.nested && destination_.is_import) {
      remedy = ", or import all the files together into a new table";
    }
    return Refuse(key, "it holds ", Describe(slot.field), ", not ", Describe(item),
                  "; correct the value", remedy);
  }

  template <typename... Pieces>
  absl::Status Refuse(KeyId key, const Pieces&... pieces) const {
    return BadInput({file_, tape_.line()}, "field ", Quoted(PathOf(key)), ": ", pieces...);
  }

  [[gnu::cold]] std::string PathOf(KeyId key) const {
    const KeyId parent = tape_.parent(key);
    if (parent == kRecordKey) return std::string(tape_.name(key));
    if (tape_.name(key) == kInnerListField) return PathOf(parent);
    return Concat(PathOf(parent), ".", tape_.name(key));
  }

  const Destination& destination_;
  TapeReader tape_;
  std::string_view file_;
  FieldKind id_kind_ = FieldKind::kInt;
  std::vector<Binding> bindings_;  // By key.
  EncodedBatch batch_;
  ByteBuffer payloads_;

  std::optional<RowId> id_;
  std::vector<Extent> extents_;  // A stack, with a run for each message being written.
  std::array<ByteBuffer, kMaxNesting> nested_;  // The message being written at each depth.
  std::vector<Value> numbers_;
  ByteBuffer text_;
  std::string wire_;
};

}  // namespace

absl::StatusOr<EncodedBatch> Encode(const Destination& destination, std::string_view tape,
                                    std::string_view file, RowId first_number) {
  return Encoder(destination, tape, file).Run(first_number);
}

}  // namespace rowloom::format
