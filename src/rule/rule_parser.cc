//   rule    := any (EXCEPT any)*
//   any     := all (OR all)*
//   all     := NOT* primary (AND NOT* primary)*
//   primary := "(" rule ")" | crowd "(" 'name' ")" | TRUE | FALSE | NULL
//            | literal comparison (field | literal) | field test?
//   test    := comparison literal | IS NOT? (NULL | TRUE | FALSE)
//            | NOT? BETWEEN literal AND literal | NOT? IN "(" literal, ... ")"
//            | NOT? LIKE 'pattern' (ESCAPE 'character')?

#include <algorithm>
#include <array>

#include "rule/literal.h"
#include "rule/parser.h"
#include "rule/rule.h"

namespace rowloom::rule {
namespace {

struct Comparison {
  std::string_view symbol;
  Op op;
  Op mirrored;  // With its two sides swapped.
  bool (*holds)(std::partial_ordering);
};

constexpr std::array<Comparison, 8> kComparisons = {{
    {"=", Op::kIn, Op::kIn, [](std::partial_ordering o) { return std::is_eq(o); }},
    {"==", Op::kIn, Op::kIn, [](std::partial_ordering o) { return std::is_eq(o); }},
    {"!=", Op::kNotEqual, Op::kNotEqual, [](std::partial_ordering o) { return std::is_neq(o); }},
    {"<>", Op::kNotEqual, Op::kNotEqual, [](std::partial_ordering o) { return std::is_neq(o); }},
    {"<", Op::kLess, Op::kGreater, [](std::partial_ordering o) { return std::is_lt(o); }},
    {"<=", Op::kAtMost, Op::kAtLeast, [](std::partial_ordering o) { return std::is_lteq(o); }},
    {">", Op::kGreater, Op::kLess, [](std::partial_ordering o) { return std::is_gt(o); }},
    {">=", Op::kAtLeast, Op::kAtMost, [](std::partial_ordering o) { return std::is_gteq(o); }},
}};

Node Unknown() { return {.op = Op::kUnknown}; }
bool IsNull(const Literal& literal) { return literal.kind == Literal::Kind::kNull; }

class RuleParser : Parser {
 public:
  RuleParser(Tokens tokens, std::span<const Field* const> fields)
      : Parser(std::move(tokens)), known_(fields) {}

  absl::StatusOr<Rule> Parse() {
    ASSIGN_OR_RETURN(Node root, Expression());
    return Finish(std::move(root), "AND, OR or EXCEPT");
  }

 private:
  absl::StatusOr<Node> Expression() {
    return Chain(Op::kExcept, "EXCEPT", [&] {
      return Chain(Op::kOr, "OR", [&] {
        return Chain(Op::kAnd, "AND", [&] { return Negated("NOT", [&] { return Primary(); }); });
      });
    });
  }

  absl::StatusOr<Node> Primary() {
    if (tokens_.TakeIf("(")) {
      ASSIGN_OR_RETURN(Node inner, Expression());
      RETURN_IF_ERROR(tokens_.Expect(")"));
      return inner;
    }
    RETURN_IF_ERROR(CountTest());
    if (tokens_.Peek().Is("crowd") && tokens_.Peek(1).Is("(")) return CrowdCall();
    return AtLiteral(tokens_) ? LiteralFirst() : FieldFirst();
  }

  absl::StatusOr<Node> CrowdCall() {
    tokens_.Take();
    tokens_.Take();
    const Token& name = tokens_.Take();
    if (name.kind != Token::Kind::kText) {
      return tokens_.Error(name, "expected the crowd's name in 'single quotes'");
    }
    RETURN_IF_ERROR(tokens_.Expect(")"));
    return Crowd(name);
  }

  absl::StatusOr<Node> LiteralFirst() {
    ASSIGN_OR_RETURN(const Literal left, TakeLiteral(tokens_));
    const Comparison* comparison = TakeComparison();
    if (comparison == nullptr) {
      if (IsNull(left)) return Unknown();
      if (left.kind == Literal::Kind::kBool) return Truth(left.text == "1");
      return tokens_.Error(*left.start, "expected a field");
    }
    if (!AtLiteral(tokens_)) {
      ASSIGN_OR_RETURN(const Field* field, TakeField());
      return Test(comparison->mirrored, *field, {left});
    }
    // Generated rules often start with 1 = 1.
    ASSIGN_OR_RETURN(const Literal right, TakeLiteral(tokens_));
    if (left.kind != Literal::Kind::kNumber || right.kind != Literal::Kind::kNumber) {
      return tokens_.Error(*left.start, "expected a field; an odd name goes in \"double quotes\"");
    }
    return Truth(comparison->holds(Compare(ParseNumber(left.text, FieldKind::kDouble),
                                           ParseNumber(right.text, FieldKind::kDouble))));
  }

  absl::StatusOr<Node> FieldFirst() {
    ASSIGN_OR_RETURN(const Field* field, TakeField());
    if (const Comparison* comparison = TakeComparison()) {
      ASSIGN_OR_RETURN(const Literal value, TakeLiteral(tokens_));
      return Test(comparison->op, *field, {value});
    }
    const bool after_is = tokens_.TakeIf("IS");
    const bool negated = tokens_.TakeIf("NOT");
    ASSIGN_OR_RETURN(Node test, after_is ? Is(*field) : WordTest(*field, negated));
    return negated ? Not(std::move(test)) : std::move(test);
  }

  absl::StatusOr<Node> WordTest(const Field& field, bool after_not) {
    if (tokens_.TakeIf("BETWEEN")) return Between(field);
    if (tokens_.TakeIf("IN")) return In(field);
    if (tokens_.TakeIf("LIKE")) return Like(field);
    if (after_not) return tokens_.Error(tokens_.Peek(), "expected BETWEEN, IN or LIKE");
    if (field.kind == FieldKind::kBool) return Test(Op::kIn, field, {{Literal::Kind::kBool, "1"}});
    return tokens_.Error(tokens_.Peek(), "expected =, !=, <, <=, >, >=, BETWEEN, IN, LIKE or IS ",
                         "after ", Quoted(field.name));
  }

  absl::StatusOr<Node> Is(const Field& field) {
    if (tokens_.TakeIf("NULL")) return Node{.op = Op::kIsNull, .slot = SlotOf(field)};
    if (!tokens_.Peek().Is("TRUE") && !tokens_.Peek().Is("FALSE")) {
      return tokens_.Error(tokens_.Peek(), "expected NULL, TRUE or FALSE");
    }
    ASSIGN_OR_RETURN(const Literal value, TakeLiteral(tokens_));
    ASSIGN_OR_RETURN(Node equal, Test(Op::kIn, field, {value}));
    return Join(Op::kExcept, std::move(equal), Truth(false));
  }

  absl::StatusOr<Node> Between(const Field& field) {
    ASSIGN_OR_RETURN(const Literal low, TakeLiteral(tokens_));
    RETURN_IF_ERROR(tokens_.Expect("AND"));
    ASSIGN_OR_RETURN(const Literal high, TakeLiteral(tokens_));
    if (!IsNull(low) && !IsNull(high)) return Test(Op::kBetween, field, {low, high});
    ASSIGN_OR_RETURN(Node half, IsNull(low) ? Test(Op::kAtMost, field, {high})
                                            : Test(Op::kAtLeast, field, {low}));
    return Join(Op::kAnd, std::move(half), Unknown());
  }

  absl::StatusOr<Node> In(const Field& field) {
    RETURN_IF_ERROR(tokens_.Expect("("));
    if (tokens_.TakeIf(")")) return Truth(false);
    std::vector<Literal> values;
    do {
      ASSIGN_OR_RETURN(values.emplace_back(), TakeLiteral(tokens_));
    } while (tokens_.TakeIf(","));
    if (!tokens_.TakeIf(")")) return tokens_.Error(tokens_.Peek(), "expected ',' or ')'");
    const bool has_null = std::erase_if(values, IsNull) > 0;
    ASSIGN_OR_RETURN(Node in, Test(Op::kIn, field, values));
    std::ranges::sort(in.constants, [](const Constant& a, const Constant& b) {
      return std::is_lt(Compare(a, b));
    });
    return has_null ? Join(Op::kOr, std::move(in), Unknown()) : std::move(in);
  }

  absl::StatusOr<Node> Like(const Field& field) {
    const Token& pattern = tokens_.Take();
    if (field.kind != FieldKind::kString && field.kind != FieldKind::kEnum) {
      return tokens_.Error(pattern, Describe(field), ", and LIKE needs text");
    }
    if (pattern.Is("NULL")) return Unknown();
    if (pattern.kind != Token::Kind::kText) {
      return tokens_.Error(pattern, "expected a pattern in 'single quotes'");
    }
    std::string_view escape;
    if (tokens_.TakeIf("ESCAPE")) {
      const Token& token = tokens_.Take();
      escape = token.text;
      if (token.kind != Token::Kind::kText || escape.empty() || FirstCharacter(escape) != escape) {
        return tokens_.Error(token, "expected one character in 'single quotes'");
      }
    }
    std::optional<LikePattern> like = LikePattern::Parse(pattern.text, escape);
    if (!like) return tokens_.Error(pattern, "the pattern ends with its escape character");
    return Node{.op = Op::kLike, .slot = SlotOf(field), .pattern = std::move(like)};
  }

  absl::StatusOr<Node> Test(Op op, const Field& field, const std::vector<Literal>& values) {
    Node test{.op = op};
    for (const Literal& value : values) {
      if (IsNull(value)) return Unknown();
      if (field.kind == FieldKind::kEnum && op != Op::kIn && op != Op::kNotEqual) {
        return tokens_.Error(*value.start, Describe(field), ", which has no order; use = or IN");
      }
      ASSIGN_OR_RETURN(test.constants.emplace_back(), ConstantFor(field, value, tokens_));
    }
    test.slot = SlotOf(field);
    return test;
  }

  const Comparison* TakeComparison() {
    for (const Comparison& comparison : kComparisons) {
      if (tokens_.TakeIf(comparison.symbol)) return &comparison;
    }
    return nullptr;
  }

  absl::StatusOr<const Field*> TakeField() {
    const Token& name = tokens_.Take();
    if (name.kind != Token::Kind::kWord && name.kind != Token::Kind::kQuotedName) {
      return tokens_.Error(name, "expected a field");
    }
    const auto found = std::ranges::find(known_, name.text, &Field::name);
    if (found == known_.end()) return UnknownField(name);
    if (IsTestable(**found)) return *found;
    return tokens_.Error(name, Describe(**found), ", and rules test only scalars and their lists");
  }

  absl::Status UnknownField(const Token& name) const {
    if (name.Is("AND") || name.Is("OR") || name.Is("EXCEPT")) {
      return tokens_.Error(name, "expected a field");
    }
    std::vector<std::string> names;
    for (const Field* field : known_) {
      if (name.kind == Token::Kind::kWord && tokens_.IsSpelledAt(name, field->name)) {
        return tokens_.Error(name, "put the name in double quotes: \"", field->name, "\"");
      }
      names.push_back(field->name);
    }
    return tokens_.Error(name, "there is no field ", Quoted(name.text), Suggest(name.text, names));
  }

  size_t SlotOf(const Field& field) {
    const size_t slot = std::ranges::find(rule_.fields, &field) - rule_.fields.begin();
    if (slot == rule_.fields.size()) rule_.fields.push_back(&field);
    return slot;
  }

  std::span<const Field* const> known_;
};

}  // namespace

absl::StatusOr<Rule> ParseRule(std::string_view text, std::span<const Field* const> fields) {
  ASSIGN_OR_RETURN(Tokens tokens, Tokens::Of(text, Language::kRule));
  return RuleParser(std::move(tokens), fields).Parse();
}

absl::StatusOr<Rule> ParseFilter(std::string_view text, std::span<const Field* const> fields) {
  ASSIGN_OR_RETURN(Rule rule, ParseRule(text, fields));
  if (rule.crowds.empty()) return rule;
  return InvalidArgument(rule.crowds.front().place,
                         ": crowd() works when selecting a crowd, but not in a filter");
}

}  // namespace rowloom::rule
