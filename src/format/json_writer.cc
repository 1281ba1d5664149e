// Every value is written with a comma after it, and Close turns the last comma into a bracket.

#include "format/json_writer.h"

#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <utility>

#include "absl/strings/escaping.h"
#include "base/status.h"
#include "format/json_text.h"
#include "record/field_codec.h"

namespace rowloom::format {

using record::WireField;
using record::WireType;

struct JsonWriter::Member {
  record::FieldCodec codec;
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
  void Fill(Layout& layout, std::span<const Field* const> fields) {
    for (const Field* field : fields) {
      Member member{.codec = record::FieldCodec(*field)};
      AppendJsonString(field->name, member.key);
      member.key += ':';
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
  std::string id_key;
  bool unsigned_id = false;
  std::map<const google::protobuf::Descriptor*, Layout> nested;
};

namespace {

constexpr int kMaxDepth = 100;  // Protobuf's own parser stops here too.

void Close(char bracket, std::string& out) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
  out += ',';
}

template <typename Integer>
void AppendInteger(Integer value, std::string& out) {
  std::array<char, 20> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
}

void AppendScalar(FieldKind kind, const Value& value, std::string& out) {
  switch (kind) {
    case FieldKind::kBool: out += std::get<bool>(value) ? "true" : "false"; break;
    case FieldKind::kInt: AppendInteger(std::get<int64_t>(value), out); break;
    case FieldKind::kUint: AppendInteger(std::get<uint64_t>(value), out); break;
    case FieldKind::kFloat: AppendJsonReal(static_cast<float>(std::get<double>(value)), out); break;
    case FieldKind::kDouble: AppendJsonReal(std::get<double>(value), out); break;
    case FieldKind::kBytes:
      AppendJsonString(absl::Base64Escape(ToAbsl(std::get<std::string_view>(value))), out);
      break;
    default: AppendJsonString(std::get<std::string_view>(value), out);
  }
  out += ',';
}

// A value that the type has no name for keeps its number.
bool AppendEnums(const Field& field, const WireField& wire, std::string& out) {
  const auto append = [&](uint64_t bits) {
    const auto number = static_cast<int32_t>(bits);
    if (const auto* named = field.descriptor->enum_type()->FindValueByNumber(number)) {
      AppendJsonString(named->name(), out);
    } else {
      AppendInteger(number, out);
    }
    out += ',';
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
  AppendJsonString(id_name, plan->id_key);
  plan->id_key += ':';
  plan->Fill(plan->row, fields);
  plan_ = std::move(plan);
}

absl::Status JsonWriter::Append(RowId id, std::string_view wire, std::string& out) {
  const size_t start = out.size();
  out += '{';
  out += plan_->id_key;
  if (plan_->unsigned_id) {
    AppendInteger(static_cast<uint64_t>(id), out);
  } else {
    AppendInteger(id, out);
  }
  out += ',';
  found_.clear();
  if (!AppendMembers(plan_->row, wire, 0, out)) {
    out.resize(start);
    return DataLoss("row ", id, " is not a valid ", plan_->row.type.name());
  }
  out.back() = '}';
  return absl::OkStatus();
}

// Pushes the occurrences of the layout's members, in the order to print.
bool JsonWriter::Collect(const Layout& layout, std::string_view wire) {
  const size_t first = found_.size();
  for (WireField field; !wire.empty();) {
    if (!record::ConsumeField(wire, field)) return false;
    const auto known = std::ranges::lower_bound(layout.member_by_number, field.number, {},
                                                &std::pair<int, size_t>::first);
    if (known != layout.member_by_number.end() && known->first == field.number) {
      found_.push_back({known->second, field});
    }
  }
  const std::span run = std::span(found_).subspan(first);
  if (!std::ranges::is_sorted(run, {}, &Occurrence::member)) {
    std::ranges::stable_sort(run, {}, &Occurrence::member);
  }
  return true;
}

bool JsonWriter::AppendMembers(const Layout& layout, std::string_view wire, int depth,
                               std::string& out) {
  const size_t first = found_.size();
  if (depth > kMaxDepth || !Collect(layout, wire)) return false;
  const size_t last = found_.size();
  for (size_t i = first; i < last; ++i) {
    const Occurrence found = found_[i];  // A copy, since nested messages grow the stack.
    const Member& member = layout.members[found.member];
    const bool opens = i == first || found_[i - 1].member != found.member;
    const bool closes = i + 1 == last || found_[i + 1].member != found.member;
    if (!member.codec.field().repeated) {
      if (!closes) continue;
      out += member.key;
      if (!AppendValues(member, found.wire, depth, out)) return false;
      continue;
    }
    const bool is_map = member.nested != nullptr && member.nested->form == Layout::Form::kMapEntry;
    const bool bare = layout.form == Layout::Form::kInnerList;
    if (opens && !bare) out.append(member.key).push_back(is_map ? '{' : '[');
    if (!AppendValues(member, found.wire, depth, out)) return false;
    if (closes && !bare) Close(is_map ? '}' : ']', out);
  }
  found_.resize(first);
  return true;
}

bool JsonWriter::AppendValues(const Member& member, const WireField& wire, int depth,
                              std::string& out) {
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
                               std::string& out) {
  if (layout.form == Layout::Form::kMapEntry) return AppendMapEntry(layout, wire, depth, out);
  const bool is_list = layout.form == Layout::Form::kInnerList;
  out += is_list ? '[' : '{';
  if (!AppendMembers(layout, wire, depth, out)) return false;
  Close(is_list ? ']' : '}', out);
  return true;
}

bool JsonWriter::AppendMapEntry(const Layout& layout, std::string_view wire, int depth,
                                std::string& out) {
  // A key or value that the entry lacks is zero.
  std::array<WireField, 2> parts = {WireField{.type = layout.members[0].codec.wire_type()},
                                    WireField{.type = layout.members[1].codec.wire_type()}};
  const size_t first = found_.size();
  if (!Collect(layout, wire)) return false;
  for (size_t i = first; i < found_.size(); ++i) parts[found_[i].member] = found_[i].wire;
  found_.resize(first);

  const bool needs_quotes = layout.members[0].codec.field().kind != FieldKind::kString;
  if (needs_quotes) out += '"';
  if (!AppendValues(layout.members[0], parts[0], depth, out)) return false;
  out.pop_back();
  out += needs_quotes ? "\":" : ":";
  return AppendValues(layout.members[1], parts[1], depth, out);
}

}  // namespace rowloom::format
