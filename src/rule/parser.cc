#include "rule/parser.h"

#include <algorithm>

namespace rowloom::rule {

Node Not(Node node) {
  Node negation{.op = Op::kNot};
  negation.children.push_back(std::move(node));
  return negation;
}

Node Join(Op op, Node a, Node b) {
  Node both{.op = op};
  both.children.push_back(std::move(a));
  both.children.push_back(std::move(b));
  return both;
}

absl::StatusOr<Node> Parser::Chain(Op op, std::string_view separator,
                                   absl::FunctionRef<absl::StatusOr<Node>()> operand) {
  Node chain{.op = op};
  do {
    ASSIGN_OR_RETURN(chain.children.emplace_back(), operand());
  } while (tokens_.TakeIf(separator));
  if (chain.children.size() == 1) return std::move(chain.children.front());
  return chain;
}

absl::StatusOr<Node> Parser::Negated(std::string_view negation,
                                     absl::FunctionRef<absl::StatusOr<Node>()> operand) {
  bool negated = false;
  while (tokens_.TakeIf(negation)) negated = !negated;
  ASSIGN_OR_RETURN(Node node, operand());
  return negated ? Not(std::move(node)) : std::move(node);
}

Node Parser::Crowd(const Token& name) {
  const size_t slot =
      std::ranges::find(rule_.crowds, name.text, &CrowdName::name) - rule_.crowds.begin();
  if (slot == rule_.crowds.size()) rule_.crowds.push_back({name.text, tokens_.Place(name.offset)});
  return {.op = Op::kCrowd, .slot = slot};
}

absl::Status Parser::CountTest() {
  if (++tests_ <= kMaxTests) return absl::OkStatus();
  return tokens_.Error(tokens_.Peek(), "there are more than ", kMaxTests, " tests");
}

absl::StatusOr<Rule> Parser::Finish(Node root, std::string_view connectives) {
  const Token& next = tokens_.Peek();
  if (next.Is(")")) return tokens_.Error(next, "this parenthesis was never opened");
  if (next.kind != Token::Kind::kEnd) return tokens_.Error(next, "expected ", connectives);
  rule_.root = std::move(root);
  return std::move(rule_);
}

}  // namespace rowloom::rule
