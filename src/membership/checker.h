#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "membership/crowd_loader.h"
#include "rowloom/position.h"
#include "rule/rule.h"

namespace rowloom::membership {

// A condition over particular versions of its crowds. Immutable.
//
// An id is looked up once for all the crowds that share a dictionary. Every crowd is then asked,
// with no short cut: the loads overlap, which costs less than a mispredicted branch on each.
class Checker {
 public:
  using Versions = std::vector<std::shared_ptr<const Crowd>>;

  // `crowds` has one for each of the condition's, which must outlive the checker.
  Checker(const rule::Rule& condition, Versions crowds);

  const Versions& crowds() const { return crowds_; }

  bool Matches(RowId id) const;
  std::vector<bool> Matches(std::span<const RowId> ids) const;

 private:
  struct Operand {
    const Crowd* crowd;
    size_t slot;
  };
  struct Group {
    const bitmap::IdDictionary* dictionary;  // Starts with that of each operand.
    std::vector<Operand> operands;
  };

  const rule::Node& root_;
  Versions crowds_;
  std::vector<Group> groups_;
  // With up to six crowds: bit i is the answer for an id that is in those whose bits are set in i.
  uint64_t truth_table_ = 0;
};

}  // namespace rowloom::membership
