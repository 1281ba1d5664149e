// The tree that both rules and conditions become. docs/rules.md describes the two languages.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/record.h"
#include "rule/constant.h"
#include "rule/like.h"

namespace rowloom::rule {

inline constexpr size_t kMaxTextBytes = size_t{1} << 20;
inline constexpr int kMaxNesting = 200;
inline constexpr int kMaxTests = 10'000;

enum class Op {
  // SQL's three truth values.
  kTrue,
  kFalse,
  kUnknown,
  // Over children.
  kAnd,
  kOr,
  kNot,
  kExcept,  // True if the first child is true and no other is, and otherwise false.
  // Never unknown.
  kCrowd,
  kIsNull,
  // True if any of a field's values passes, unknown if it has none, and otherwise false.
  kIn,  // Also stands for =. Its constants are in ascending order.
  kNotEqual,
  kLess,
  kAtMost,
  kGreater,
  kAtLeast,
  kBetween,
  kLike,
};

struct Node {
  Op op = Op::kTrue;
  std::vector<Node> children;
  size_t slot = 0;  // Into Rule::crowds for kCrowd, and into Rule::fields for a test of a field.
  std::vector<Constant> constants;
  std::optional<LikePattern> pattern;
};

struct CrowdName {
  std::string name;
  std::string place;  // Where it first appears, to put in front of a message.
};

// Parsed and type-checked. The fields' RecordType must outlive it.
struct Rule {
  Node root;
  std::vector<const Field*> fields;  // Those that it names, each once.
  std::vector<CrowdName> crowds;     // Likewise.
};

// Whether rules can test the field: it is a scalar or a list of scalars.
inline bool IsTestable(const Field& field) { return field.kind != FieldKind::kMessage; }

// These return InvalidArgument, with the column and the text there, for anything malformed,
// ill-typed or past a limit.

// Parses a SQL WHERE clause over `fields`.
absl::StatusOr<Rule> ParseRule(std::string_view text, std::span<const Field* const> fields);
// The same for the filter of a view or a search, which cannot name crowds.
absl::StatusOr<Rule> ParseFilter(std::string_view text, std::span<const Field* const> fields);
// Parses "a == 1 && !b". The result has only kTrue, kFalse, kAnd, kOr, kNot and kCrowd.
absl::StatusOr<Rule> ParseCondition(std::string_view text);

// Whether a condition would read all of `name` as the name of a crowd.
bool IsCrowdName(std::string_view name);

}  // namespace rowloom::rule
