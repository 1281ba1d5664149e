// A rule's literals as they are written, and the check that one suits a field.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "rowloom/record.h"
#include "rule/constant.h"
#include "rule/lexer.h"

namespace rowloom::rule {

struct Literal {
  enum class Kind { kNull, kBool, kNumber, kText, kDate };

  Kind kind = Kind::kNull;
  std::string text;  // A boolean is "1" or "0".
  const Token* start = nullptr;
};

bool AtLiteral(const Tokens& tokens);
absl::StatusOr<Literal> TakeLiteral(Tokens& tokens);

// What the field's values are compared with. The literal is not NULL.
absl::StatusOr<Constant> ConstantFor(const Field& field, const Literal& literal,
                                     const Tokens& tokens);

// For messages: "'age' holds integers".
std::string Describe(const Field& field);

}  // namespace rowloom::rule
