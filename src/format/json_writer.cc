// Every value is written with a comma after it, and Close turns the last comma into a bracket.

#include "format/json_writer.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <map>
#include <utility>

#include "absl/strings/escaping.h"
#include "base/status.h"
#include "format/json_text.h"
#include "format/shortcut.h"
#include "record/field_codec.h"

namespace rowloom::format {

using record::WireField;
using record::WireType;

struct JsonWriter::Member {
  record::FieldCodec codec;
  Shortcut shortcut;
  std::string key;                 // "name":
  const Layout* nested = nullptr;  // For a message or a map.
};

// How one message type is printed.
struct JsonWriter::Layout {
  enum class Form { kObject, kMapEntry, kInnerList };

  RecordType type;
  Form form = Form::kObject;
  std::vector<Member> members;
  std::vector<std::pair<int, size_t>> member_by_number;  // Sorted.
};

struct JsonWriter::Plan {
  static std::string KeyOf(std::string_view name) {
    ByteBuffer key;
    AppendJsonString(name, key);
    key.Put(':');
    return std::move(key).Take();
  }

  void Fill(Layout& layout, std::span<const Field* const> fields) {
    for (const Field* field : fields) {
      Member member{.codec = record::FieldCodec(*field),
                    .shortcut = ShortcutOf(*field),
                    .key = KeyOf(field->name)};
      if (field->kind == FieldKind::kMessage) member.nested = &Nested(layout.type, *field);
      layout.member_by_number.emplace_back(field->number, layout.members.size());
      layout.members.push_back(std::move(member));
    }
    std::ranges::sort(layout.member_by_number);
  }

  // Made once for each type, since a type may contain itself.
  const Layout& Nested(const RecordType& parent, const Field& field) {
    const auto [entry, is_new] = nested.try_emplace(field.descriptor->message_type(),
                                                    Layout{.type = parent.NestedType(field)});
    Layout& layout = entry->second;
    if (!is_new) return layout;
    std::vector<const Field*> fields;
    for (const Field& inner : layout.type.fields()) fields.push_back(&inner);
    if (field.descriptor->is_map()) layout.form = Layout::Form::kMapEntry;
    if (fields.size() == 1 && fields[0]->name == kInnerListField) {
      layout.form = Layout::Form::kInnerList;
    }
    Fill(layout, fields);
    return layout;
  }

  Layout row;
  std::vector<const Field*> fields;
  std::string id_name;
  std::string id_key;
  bool unsigned_id = false;
  std::map<const google::protobuf::Descriptor*, Layout> nested;
};

namespace {

constexpr int kMaxDepth = 100;  // Protobuf's own parser stops here too.

void Close(char bracket, ByteBuffer& out) {
  if (out.back() == ',') out.Truncate(out.size() - 1);
  out.Put(bracket);
  out.Put(',');
}

template <typename Integer>
void AppendInteger(Integer value, ByteBuffer& out) {
  constexpr size_t kMaxLength = 20;
  char* at = out.Room(kMaxLength);
  out.Keep(std::to_chars(at, at + kMaxLength, value).ptr);
}

void AppendScalar(FieldKind kind, const Value& value, ByteBuffer& out) {
  switch (kind) {
    case FieldKind::kBool: out.Put(std::get<bool>(value) ? "true" : "false"); break;
    case FieldKind::kInt: AppendInteger(std::get<int64_t>(value), out); break;
    case FieldKind::kUint: AppendInteger(std::get<uint64_t>(value), out); break;
    case FieldKind::kFloat: AppendJsonReal(static_cast<float>(std::get<double>(value)), out); break;
    case FieldKind::kDouble: AppendJsonReal(std::get<double>(value), out); break;
    case FieldKind::kBytes:
      AppendJsonString(absl::Base64Escape(ToAbsl(std::get<std::string_view>(value))), out);
      break;
    default: AppendJsonString(std::get<std::string_view>(value), out);
  }
  out.Put(',');
}

// False, with nothing written, unless the occurrence is one value of that type.
bool AppendByShortcut(Shortcut shortcut, const WireField& wire, ByteBuffer& out) {
  if (shortcut == Shortcut::kInt64 && wire.type == WireType::kVarint) {
    AppendInteger(static_cast<int64_t>(wire.bits), out);
  } else if (shortcut == Shortcut::kDouble && wire.type == WireType::kFixed64) {
    AppendJsonReal(std::bit_cast<double>(wire.bits), out);
  } else if (shortcut == Shortcut::kString && wire.type == WireType::kSized) {
    AppendJsonString(wire.content, out);
  } else {
    return false;
  }
  out.Put(',');
  return true;
}

// A value that the type has no name for keeps its number.
bool AppendEnums(const Field& field, const WireField& wire, ByteBuffer& out) {
  const auto append = [&](uint64_t bits) {
    const auto number = static_cast<int32_t>(bits);
    if (const auto* named = field.descriptor->enum_type()->FindValueByNumber(number)) {
      AppendJsonString(named->name(), out);
    } else {
      AppendInteger(number, out);
    }
    out.Put(',');
  };
  if (wire.type == WireType::kVarint) {
    append(wire.bits);
    return true;
  }
  if (wire.type != WireType::kSized || !field.repeated) return false;
  uint64_t bits = 0;
  for (std::string_view packed = wire.content; !packed.empty(); append(bits)) {
    if (!ConsumeVarint(packed, bits)) return false;
  }
  return true;
}

}  // namespace

JsonWriter::JsonWriter(RecordType type, std::span<const Field* const> fields, IdField id_field) {
  auto plan = std::make_shared<Plan>(Plan{.row = {.type = std::move(type)}});
  std::string id_name = "id";
  if (id_field == IdField::kFirst) {
    id_name = fields.front()->name;
    plan->unsigned_id = fields.front()->kind == FieldKind::kUint;
    fields = fields.subspan(1);
  }
  while (std::ranges::find(fields, id_name, &Field::name) != fields.end()) id_name.insert(0, "_");
  plan->fields.assign(fields.begin(), fields.end());
  plan->id_name = id_name;
  plan->id_key = Plan::KeyOf(id_name);
  plan->Fill(plan->row, fields);
  plan_ = std::move(plan);
}

absl::Status JsonWriter::Append(RowId id, std::string_view wire, std::string& out) {
  RETURN_IF_ERROR(WriteLine(id, wire));
  out += line_.view();
  return absl::OkStatus();
}

absl::Status JsonWriter::Split(RowId id, std::string_view wire, std::vector<Cell>& cells) {
  RETURN_IF_ERROR(WriteLine(id, wire));
  cells.assign(1 + plan_->fields.size(), {});
  std::string_view rest = line_.view();
  // Takes the value that starts at `offset`, less the comma or brace after it.
  const auto value_at = [&](size_t offset) {
    return rest.substr(offset, rest.size() - offset - 1);
  };
  for (; !starts_.empty(); starts_.pop_back()) {
    const auto& [member, offset, content] = starts_.back();
    cells[1 + member] = {value_at(offset + plan_->row.members[member].key.size()), content};
    rest = rest.substr(0, offset);
  }
  cells.front().json = value_at(1 + plan_->id_key.size());
  return absl::OkStatus();
}

const std::string& JsonWriter::id_name() const { return plan_->id_name; }

std::span<const Field* const> JsonWriter::fields() const { return plan_->fields; }

absl::Status JsonWriter::WriteLine(RowId id, std::string_view wire) {
  starts_.clear();
  line_.Truncate(0);
  line_.Put('{');
  line_.Put(plan_->id_key);
  if (plan_->unsigned_id) {
    AppendInteger(static_cast<uint64_t>(id), line_);
  } else {
    AppendInteger(id, line_);
  }
  line_.Put(',');
  found_.clear();
  if (!AppendMembers(plan_->row, wire, 0, line_)) {
    return DataLoss("row ", id, " is not a valid ", plan_->row.type.name());
  }
  line_.back() = '}';
  return absl::OkStatus();
}

// Pushes the occurrences of the layout's members, in the order to print.
bool JsonWriter::Collect(const Layout& layout, std::string_view wire) {
  const size_t first = found_.size();
  const auto& numbers = layout.member_by_number;
  for (auto known = numbers.begin(); !wire.empty();) {
    Occurrence& found = found_.emplace_back();
    if (!record::ConsumeField(wire, found.wire)) return false;
    const int number = found.wire.number;
    // Most fields come right after the one before.
    if (known == numbers.end() || known->first != number) {
      known = std::ranges::lower_bound(numbers, number, {}, &std::pair<int, size_t>::first);
    }
    if (known != numbers.end() && known->first == number) {
      found.member = known++->second;
      found.arrival = found_.size();
    } else {
      found_.pop_back();
    }
  }
  const std::span run = std::span(found_).subspan(first);
  if (!std::ranges::is_sorted(run, {}, &Occurrence::member)) {
    std::ranges::sort(run, {},
                      [](const Occurrence& one) { return std::pair(one.member, one.arrival); });
  }
  return true;
}

bool JsonWriter::AppendMembers(const Layout& layout, std::string_view wire, int depth,
                               ByteBuffer& out) {
  const size_t first = found_.size();
  if (depth > kMaxDepth || !Collect(layout, wire)) return false;
  const size_t last = found_.size();
  for (size_t i = first; i < last; ++i) {
    const Occurrence found = found_[i];  // A copy, since nested messages grow the stack.
    const Member& member = layout.members[found.member];
    const bool opens = i == first || found_[i - 1].member != found.member;
    const bool closes = i + 1 == last || found_[i + 1].member != found.member;
    const bool repeated = member.codec.field().repeated;
    if (depth == 0 && (repeated ? opens : closes)) {
      starts_.push_back({found.member, out.size(), found.wire.content});
    }
    if (!repeated) {
      if (!closes) continue;
      out.Put(member.key);
      if (!AppendValues(member, found.wire, depth, out)) return false;
      continue;
    }
    const bool is_map = member.nested != nullptr && member.nested->form == Layout::Form::kMapEntry;
    const bool bare = layout.form == Layout::Form::kInnerList;
    if (opens && !bare) {
      out.Put(member.key);
      out.Put(is_map ? '{' : '[');
    }
    if (!AppendValues(member, found.wire, depth, out)) return false;
    if (closes && !bare) Close(is_map ? '}' : ']', out);
  }
  found_.resize(first);
  return true;
}

bool JsonWriter::AppendValues(const Member& member, const WireField& wire, int depth,
                              ByteBuffer& out) {
  if (AppendByShortcut(member.shortcut, wire, out)) return true;
  const Field& field = member.codec.field();
  if (field.kind == FieldKind::kEnum) return AppendEnums(field, wire, out);
  if (member.nested != nullptr) {
    return wire.type == WireType::kSized &&
           AppendMessage(*member.nested, wire.content, depth + 1, out);
  }
  values_.clear();
  if (!member.codec.Decode(wire, values_) || (!field.repeated && values_.size() != 1)) return false;
  for (const Value& value : values_) AppendScalar(field.kind, value, out);
  return true;
}

bool JsonWriter::AppendMessage(const Layout& layout, std::string_view wire, int depth,
                               ByteBuffer& out) {
  if (layout.form == Layout::Form::kMapEntry) return AppendMapEntry(layout, wire, depth, out);
  const bool is_list = layout.form == Layout::Form::kInnerList;
  out.Put(is_list ? '[' : '{');
  if (!AppendMembers(layout, wire, depth, out)) return false;
  Close(is_list ? ']' : '}', out);
  return true;
}

bool JsonWriter::AppendMapEntry(const Layout& layout, std::string_view wire, int depth,
                                ByteBuffer& out) {
  // A key or value that the entry lacks is zero.
  std::array<WireField, 2> parts = {WireField{.type = layout.members[0].codec.wire_type()},
                                    WireField{.type = layout.members[1].codec.wire_type()}};
  const size_t first = found_.size();
  if (!Collect(layout, wire)) return false;
  for (size_t i = first; i < found_.size(); ++i) parts[found_[i].member] = found_[i].wire;
  found_.resize(first);

  const bool needs_quotes = layout.members[0].codec.field().kind != FieldKind::kString;
  if (needs_quotes) out.Put('"');
  if (!AppendValues(layout.members[0], parts[0], depth, out)) return false;
  out.Truncate(out.size() - 1);
  out.Put(needs_quotes ? "\":" : ":");
  return AppendValues(layout.members[1], parts[1], depth, out);
}

}  // namespace rowloom::format
