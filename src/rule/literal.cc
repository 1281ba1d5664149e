#include "rule/literal.h"

#include <vector>

#include "absl/time/civil_time.h"
#include "record/field_codec.h"

namespace rowloom::rule {
namespace {

bool IsIsoDate(const std::string& text) {
  absl::CivilDay day;
  return text.size() == 10 && absl::ParseCivilTime(text, &day) &&
         absl::FormatCivilTime(day) == text;
}

// Writing the name and reading it back checks it, and turns an alias into the name that rows show.
absl::StatusOr<Constant> EnumConstant(const Field& field, const Literal& literal,
                                      const Tokens& tokens) {
  const record::FieldCodec codec(field);
  std::string bytes;
  const absl::Status written = codec.Append(std::string_view(literal.text), bytes);
  if (!written.ok()) return tokens.Error(*literal.start, written.message());
  std::string_view rest = bytes;
  record::WireField wire;
  std::vector<Value> values;
  if (!record::ConsumeField(rest, wire) || !codec.Decode(wire, values) || values.size() != 1) {
    return Internal("cannot read back the enum value ", Quoted(literal.text));
  }
  return std::string(std::get<std::string_view>(values.front()));
}

}  // namespace

bool AtLiteral(const Tokens& tokens) {
  const Token& token = tokens.Peek();
  return token.kind == Token::Kind::kNumber || token.kind == Token::Kind::kText || token.Is("-") ||
         token.Is("+") || token.Is("NULL") || token.Is("TRUE") || token.Is("FALSE") ||
         (token.Is("DATE") && tokens.Peek(1).kind == Token::Kind::kText);
}

absl::StatusOr<Literal> TakeLiteral(Tokens& tokens) {
  using Kind = Literal::Kind;
  const bool is_literal = AtLiteral(tokens);
  const Token& token = tokens.Take();
  if (!is_literal) {
    const bool is_name = token.kind == Token::Kind::kWord || token.kind == Token::Kind::kQuotedName;
    return tokens.Error(token, "expected a value", is_name ? "; text goes in 'single quotes'" : "");
  }
  if (token.kind == Token::Kind::kNumber) return Literal{Kind::kNumber, token.text, &token};
  if (token.kind == Token::Kind::kText) return Literal{Kind::kText, token.text, &token};
  if (token.Is("NULL")) return Literal{Kind::kNull, "", &token};
  if (token.Is("TRUE")) return Literal{Kind::kBool, "1", &token};
  if (token.Is("FALSE")) return Literal{Kind::kBool, "0", &token};

  const Token& next = tokens.Take();
  if (token.Is("DATE")) {
    if (IsIsoDate(next.text)) return Literal{Kind::kDate, next.text, &token};
    return tokens.Error(next, "expected a day of the calendar, written like '2024-01-31'");
  }
  if (next.kind != Token::Kind::kNumber) return tokens.Error(next, "expected a number");
  return Literal{Kind::kNumber, Concat(token.Is("-") ? "-" : "", next.text), &token};
}

absl::StatusOr<Constant> ConstantFor(const Field& field, const Literal& literal,
                                     const Tokens& tokens) {
  using Kind = Literal::Kind;
  std::string_view remedy;
  switch (field.kind) {
    case FieldKind::kBool:
      if (literal.kind != Kind::kText && (literal.text == "0" || literal.text == "1")) {
        return ParseNumber(literal.text, field.kind);
      }
      remedy = "TRUE or FALSE";
      break;
    case FieldKind::kInt:
    case FieldKind::kUint:
    case FieldKind::kFloat:
    case FieldKind::kDouble:
      if (literal.kind == Kind::kNumber) return ParseNumber(literal.text, field.kind);
      remedy = "a number, without quotes";
      break;
    case FieldKind::kEnum:
      if (literal.kind == Kind::kText) return EnumConstant(field, literal, tokens);
      remedy = "a name in 'single quotes'";
      break;
    default:
      if (literal.kind == Kind::kText || literal.kind == Kind::kDate) return literal.text;
      remedy = "a value in 'single quotes'";
  }
  return tokens.Error(*literal.start, Describe(field), ", so compare it with ", remedy);
}

std::string Describe(const Field& field) {
  const auto holds = [&](std::string_view what) {
    return Concat(Quoted(field.name), " holds ", what);
  };
  switch (field.kind) {
    case FieldKind::kBool: return holds("booleans");
    case FieldKind::kInt:
    case FieldKind::kUint: return holds("integers");
    case FieldKind::kFloat:
    case FieldKind::kDouble: return holds("numbers");
    case FieldKind::kString: return holds("text");
    case FieldKind::kBytes: return holds("bytes");
    case FieldKind::kEnum: return holds("an enum");
    case FieldKind::kMessage: break;
  }
  return holds("messages");
}

}  // namespace rowloom::rule
