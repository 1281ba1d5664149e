#include "attribute/plan.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "attribute/formula.h"
#include "attribute/rank_rows.h"
#include "attribute/ranks.h"
#include "rule/rule.h"

namespace rowloom::attribute {
namespace {

using rule::Node;
using rule::Op;

template <typename T>
void MoveAll(std::vector<T> from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

Formula Only(Clause clause) {
  Formula formula;
  formula.push_back(std::move(clause));
  return formula;
}

Formula AllOrNone(bool all) { return all ? Formula() : Only(Clause()); }

// Adds a formula's rows to the sources of a clause.
void Include(Formula formula, Clause& clause) {
  if (formula.size() != 1 || formula.front().negated) {
    clause.formulas.push_back(std::move(formula));
    return;
  }
  Clause& only = formula.front();
  MoveAll(std::move(only.bitsets), clause.bitsets);
  MoveAll(std::move(only.bitmaps), clause.bitmaps);
  MoveAll(std::move(only.row_lists), clause.row_lists);
  MoveAll(std::move(only.code_ranges), clause.code_ranges);
  MoveAll(std::move(only.formulas), clause.formulas);
}

Formula Negation(Formula formula) {
  if (formula.empty()) return AllOrNone(false);
  if (formula.size() == 1) {
    formula.front().negated = !formula.front().negated;
    return formula;
  }
  Clause none{.negated = true};
  Include(std::move(formula), none);
  return Only(std::move(none));
}

Formula NegationUnless(bool keep, Formula formula) {
  return keep ? std::move(formula) : Negation(std::move(formula));
}

// Turns three-valued logic into two-valued: a node is asked either for the rows where it is true or
// for those where it is false, and the rows where it is unknown are in neither answer.
class Binder {
 public:
  Binder(std::span<const Column* const> columns, std::span<const RowBits> crowds, uint32_t rows)
      : columns_(columns), crowds_(crowds), rows_(rows) {}

  Formula RowsWhere(const Node& node, bool truth) const { return ToFormula(Bind(node, truth)); }

 private:
  // The rows that have a value of some ranks, for as long as that says it all: tests of one field
  // merge in this form. Otherwise a formula.
  struct Rows {
    const Column* column = nullptr;
    Ranks ranks;
    Formula formula;
  };

  Formula ToFormula(Rows rows) const {
    if (rows.column == nullptr) return std::move(rows.formula);
    return RowsWith(*rows.column, rows.ranks, rows_);
  }

  Rows Bind(const Node& node, bool truth) const {
    switch (node.op) {
      case Op::kTrue: return {.formula = AllOrNone(truth)};
      case Op::kFalse: return {.formula = AllOrNone(!truth)};
      case Op::kUnknown: return {.formula = AllOrNone(false)};
      case Op::kNot: return Bind(node.children.front(), !truth);
      case Op::kAnd: return Combine(node.children, truth, /*in_all=*/truth);
      case Op::kOr: return Combine(node.children, truth, /*in_all=*/!truth);
      case Op::kExcept: return {.formula = NegationUnless(truth, Except(node.children))};
      case Op::kCrowd:
        return {.formula = NegationUnless(truth, Only({.bitsets = {crowds_[node.slot].data()}}))};
      case Op::kIsNull:
        return {.formula = NegationUnless(!truth, RowsPresent(*columns_[node.slot], rows_))};
      default: return Test(node, truth);
    }
  }

  Rows Test(const Node& test, bool truth) const {
    const Column& column = *columns_[test.slot];
    Ranks passing = RanksPassing(test, column);
    if (truth) return {&column, std::move(passing)};
    if (!column.repeated()) return {&column, Complement(passing, column)};
    Formula formula = RowsPresent(column, rows_);
    MoveAll(Negation(RowsWith(column, passing, rows_)), formula);
    return {.formula = std::move(formula)};
  }

  Formula Except(std::span<const Node> operands) const {
    Formula formula = RowsWhere(operands.front(), true);
    for (const Node& other : operands.subspan(1))
      MoveAll(Negation(RowsWhere(other, true)), formula);
    return formula;
  }

  // The rows that are in all, or in any, of the children's answers.
  Rows Combine(std::span<const Node> children, bool truth, bool in_all) const {
    std::vector<Rows> parts;
    for (const Node& child : children) {
      Rows part = Bind(child, truth);
      // Two tests of a list may be passed by different elements, so they do not intersect by rank.
      const bool merges = part.column != nullptr && !(in_all && part.column->repeated());
      const auto same = merges ? std::ranges::find(parts, part.column, &Rows::column) : parts.end();
      if (same == parts.end()) {
        parts.push_back(std::move(part));
      } else if (in_all) {
        const Column& column = *part.column;
        same->ranks = Complement(
            Union(Complement(same->ranks, column), Complement(part.ranks, column)), column);
      } else {
        same->ranks = Union(same->ranks, part.ranks);
      }
    }
    if (parts.size() == 1) return std::move(parts.front());
    Formula formula = AllOrNone(in_all);
    for (Rows& part : parts) {
      if (in_all) {
        MoveAll(ToFormula(std::move(part)), formula);
      } else {
        Include(ToFormula(std::move(part)), formula.front());
      }
    }
    return {.formula = std::move(formula)};
  }

  std::span<const Column* const> columns_;
  std::span<const RowBits> crowds_;
  uint32_t rows_;
};

}  // namespace

absl::StatusOr<Plan> Plan::Compile(std::string_view filter, std::span<const Field* const> fields) {
  ASSIGN_OR_RETURN(rule::Rule rule, rule::ParseFilter(filter, fields));
  return Plan(std::move(rule));
}

Plan::Plan(rule::Rule rule) : rule_(std::make_shared<const rule::Rule>(std::move(rule))) {}

absl::StatusOr<bitmap::Bitset> Plan::Select(const Block& block, RowBits live,
                                            std::span<const RowBits> crowds) const {
  bitmap::Bitset rows = bitmap::Bitset::Uninitialized(block.rows());
  RETURN_IF_ERROR(Evaluate(block, live, crowds, rows.words()).status());
  return rows;
}

absl::StatusOr<uint64_t> Plan::Count(const Block& block, RowBits live,
                                     std::span<const RowBits> crowds) const {
  return Evaluate(block, live, crowds, {});
}

absl::StatusOr<uint64_t> Plan::Evaluate(const Block& block, RowBits live,
                                        std::span<const RowBits> crowds,
                                        std::span<uint64_t> out) const {
  const auto too_short = [&](RowBits bits) { return bits.size() < bitmap::WordsFor(block.rows()); };
  if ((!live.empty() && too_short(live)) || (!out.empty() && too_short(out)) ||
      crowds.size() != rule_->crowds.size() || std::ranges::any_of(crowds, too_short)) {
    return Internal("a set of rows does not cover its block");
  }
  std::vector<const Column*> columns;
  for (const Field* field : rule_->fields) {
    ASSIGN_OR_RETURN(columns.emplace_back(), block.column(*field));
  }
  Formula formula = Binder(columns, crowds, block.rows()).RowsWhere(rule_->root, true);
  if (!live.empty()) formula.push_back({.bitsets = {live.data()}});
  return attribute::Evaluate(formula, block.rows(), out.empty() ? nullptr : out.data());
}

}  // namespace rowloom::attribute
