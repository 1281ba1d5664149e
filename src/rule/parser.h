// What the parsers of the two languages share.

#pragma once

#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "rule/lexer.h"
#include "rule/rule.h"

namespace rowloom::rule {

inline Node Truth(bool value) { return {.op = value ? Op::kTrue : Op::kFalse}; }
Node Not(Node node);
Node Join(Op op, Node a, Node b);

class Parser {
 protected:
  explicit Parser(Tokens tokens) : tokens_(std::move(tokens)) {}

  // operand (separator operand)*
  absl::StatusOr<Node> Chain(Op op, std::string_view separator,
                             absl::FunctionRef<absl::StatusOr<Node>()> operand);
  // negation* operand
  absl::StatusOr<Node> Negated(std::string_view negation,
                               absl::FunctionRef<absl::StatusOr<Node>()> operand);
  // A test of the crowd that `name` names.
  Node Crowd(const Token& name);
  // Call before each test, to enforce kMaxTests.
  absl::Status CountTest();
  // Checks that the text ends here. `connectives` names what could have continued it.
  absl::StatusOr<Rule> Finish(Node root, std::string_view connectives);

  Tokens tokens_;
  Rule rule_;

 private:
  int tests_ = 0;
};

}  // namespace rowloom::rule
