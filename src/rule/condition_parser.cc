//   condition := all ("||" all)*
//   all       := "!"* primary ("&&" "!"* primary)*
//   primary   := "(" condition ")" | operand (("==" | "!=") operand)?
//   operand   := name | true | false | number | "text"

#include "rule/parser.h"
#include "rule/rule.h"

namespace rowloom::rule {
namespace {

// The value of an operand, or nullopt if it is no literal.
std::optional<Constant> LiteralOf(const Token& token) {
  if (token.Is("true") || token.Is("false")) return Exact{.floor = token.Is("true") ? 1 : 0};
  if (token.kind == Token::Kind::kNumber) return ParseNumber(token.text, FieldKind::kDouble);
  if (token.kind == Token::Kind::kText) return token.text;
  return std::nullopt;
}

bool AreEqual(const Constant& a, const Constant& b) {
  return std::holds_alternative<std::string>(a) == std::holds_alternative<std::string>(b) &&
         std::is_eq(Compare(a, b));
}

class ConditionParser : Parser {
 public:
  explicit ConditionParser(Tokens tokens) : Parser(std::move(tokens)) {}

  absl::StatusOr<Rule> Parse() {
    ASSIGN_OR_RETURN(Node root, Condition());
    return Finish(std::move(root), "==, !=, && or ||");
  }

 private:
  absl::StatusOr<Node> Condition() {
    return Chain(Op::kOr, "||", [&] {
      return Chain(Op::kAnd, "&&", [&] { return Negated("!", [&] { return Primary(); }); });
    });
  }

  absl::StatusOr<Node> Primary() {
    if (tokens_.TakeIf("(")) {
      ASSIGN_OR_RETURN(Node inner, Condition());
      RETURN_IF_ERROR(tokens_.Expect(")"));
      return inner;
    }
    RETURN_IF_ERROR(CountTest());
    const Token& left = tokens_.Take();
    const bool differs = tokens_.TakeIf("!=");
    if (!differs && !tokens_.TakeIf("==")) return Operand(left);
    ASSIGN_OR_RETURN(Node equal, Equality(left, tokens_.Take()));
    return differs ? Not(std::move(equal)) : std::move(equal);
  }

  absl::StatusOr<Node> Equality(const Token& left, const Token& right) {
    const std::optional<Constant> x = LiteralOf(left);
    const std::optional<Constant> y = LiteralOf(right);
    if (x && y) return Truth(AreEqual(*x, *y));
    ASSIGN_OR_RETURN(Node a, Operand(left));
    ASSIGN_OR_RETURN(Node b, Operand(right));
    if (x) std::swap(a, b);
    if (x || y) return b.op == Op::kTrue ? std::move(a) : Not(std::move(a));
    return Join(Op::kOr, Join(Op::kAnd, a, b), Not(Join(Op::kOr, a, b)));
  }

  absl::StatusOr<Node> Operand(const Token& token) {
    if (const std::optional<Constant> literal = LiteralOf(token)) {
      if (AreEqual(*literal, 1.0)) return Truth(true);
      if (AreEqual(*literal, 0.0)) return Truth(false);
      return tokens_.Error(token, "expected 1 for a member or 0 for a non-member");
    }
    if (token.kind == Token::Kind::kWord) return Crowd(token);
    return tokens_.Error(token, "expected the name of a crowd, 1 or 0");
  }
};

}  // namespace

absl::StatusOr<Rule> ParseCondition(std::string_view text) {
  ASSIGN_OR_RETURN(Tokens tokens, Tokens::Of(text, Language::kCondition));
  return ConditionParser(std::move(tokens)).Parse();
}

}  // namespace rowloom::rule
