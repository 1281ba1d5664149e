#include "rule/row_filter.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "rule/rule.h"

namespace rowloom::rule {
namespace {

// In this order, AND is the minimum and OR is the maximum.
enum class Answer { kFalse, kUnknown, kTrue };

Answer Known(bool value) { return value ? Answer::kTrue : Answer::kFalse; }

bool Passes(const Node& test, const Value& value) {
  const auto against = [&](size_t i) { return Compare(value, test.constants[i]); };
  switch (test.op) {
    case Op::kNotEqual: return std::is_neq(against(0));
    case Op::kLess: return std::is_lt(against(0));
    case Op::kAtMost: return std::is_lteq(against(0));
    case Op::kGreater: return std::is_gt(against(0));
    case Op::kAtLeast: return std::is_gteq(against(0));
    case Op::kBetween: return std::is_gteq(against(0)) && std::is_lteq(against(1));
    case Op::kLike: return test.pattern->Matches(std::get<std::string_view>(value));
    default: break;
  }
  const auto candidate = std::ranges::partition_point(
      test.constants, [&](const Constant& c) { return std::is_gt(Compare(value, c)); });
  return candidate != test.constants.end() && std::is_eq(Compare(value, *candidate));
}

Answer Evaluate(const Node& node, const record::FieldReader& row) {
  const auto is_true = [&](const Node& child) { return Evaluate(child, row) == Answer::kTrue; };
  switch (node.op) {
    case Op::kTrue: return Answer::kTrue;
    case Op::kFalse: return Answer::kFalse;
    case Op::kUnknown: return Answer::kUnknown;
    case Op::kAnd: {
      Answer all = Answer::kTrue;
      for (const Node& child : node.children) all = std::min(all, Evaluate(child, row));
      return all;
    }
    case Op::kOr: {
      Answer any = Answer::kFalse;
      for (const Node& child : node.children) any = std::max(any, Evaluate(child, row));
      return any;
    }
    case Op::kNot: {
      const Answer inner = Evaluate(node.children.front(), row);
      return inner == Answer::kUnknown ? inner : Known(inner == Answer::kFalse);
    }
    case Op::kExcept:
      return Known(is_true(node.children.front()) &&
                   std::none_of(node.children.begin() + 1, node.children.end(), is_true));
    case Op::kIsNull: return Known(std::ranges::all_of(row.values(node.slot), IsNan));
    default: break;
  }
  Answer answer = Answer::kUnknown;
  for (const Value& value : row.values(node.slot)) {
    if (IsNan(value)) continue;
    if (Passes(node, value)) return Answer::kTrue;
    answer = Answer::kFalse;
  }
  return answer;
}

}  // namespace

absl::StatusOr<RowFilter> RowFilter::Compile(std::string_view rule,
                                             std::span<const Field* const> fields) {
  ASSIGN_OR_RETURN(Rule parsed, ParseFilter(rule, fields));
  return RowFilter(std::make_shared<const Rule>(std::move(parsed)));
}

RowFilter::RowFilter(std::shared_ptr<const Rule> rule)
    : rule_(std::move(rule)), reader_(rule_->fields) {}

absl::StatusOr<bool> RowFilter::Matches(std::string_view wire) {
  RETURN_IF_ERROR(reader_.Read(wire));
  return Evaluate(rule_->root, reader_) == Answer::kTrue;
}

}  // namespace rowloom::rule
