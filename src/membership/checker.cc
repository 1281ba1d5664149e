#include "membership/checker.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace rowloom::membership {
namespace {

// Bit i of entry k is bit k of i, so the 64 bits between them cover every case.
constexpr std::array<uint64_t, 6> kAllCases = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                               0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                               0xffff0000ffff0000, 0xffffffff00000000};

// Answers for 64 ids at once, given a word for each crowd that says which of them are in it.
uint64_t Answers(const rule::Node& node, std::span<const uint64_t> members) {
  uint64_t answers = 0;
  switch (node.op) {
    case rule::Op::kCrowd: return members[node.slot];
    case rule::Op::kTrue: return ~answers;
    case rule::Op::kNot: return ~Answers(node.children.front(), members);
    case rule::Op::kAnd:
      for (const rule::Node& child : node.children) answers |= ~Answers(child, members);
      return ~answers;
    default:  // kOr, and kFalse, which has no children.
      for (const rule::Node& child : node.children) answers |= Answers(child, members);
      return answers;
  }
}

uint64_t Admitted(const Rollout& rollout, std::span<const RowId> ids, uint64_t members) {
  if (rollout.admits_all()) return members;
  for (uint64_t rest = members; rest != 0; rest &= rest - 1) {
    const int i = std::countr_zero(rest);
    members ^= uint64_t{!rollout.Admits(ids[i])} << i;
  }
  return members;
}

}  // namespace

Checker::Checker(const rule::Rule& condition, Versions crowds)
    : root_(condition.root), crowds_(std::move(crowds)) {
  for (size_t slot = 0; slot < crowds_.size(); ++slot) {
    const bitmap::IdDictionary& own = crowds_[slot]->dictionary;
    auto group = std::ranges::find_if(groups_, [&](const Group& other) {
      return other.dictionary->StartsWith(own) || own.StartsWith(*other.dictionary);
    });
    if (group == groups_.end()) group = groups_.insert(group, Group{.dictionary = &own});
    if (own.size() > group->dictionary->size()) group->dictionary = &own;
    group->operands.push_back({crowds_[slot].get(), slot});
  }
  if (crowds_.size() <= kAllCases.size()) truth_table_ = Answers(root_, kAllCases);
}

bool Checker::Matches(RowId id) const {
  if (crowds_.size() > kAllCases.size()) return Matches(std::span(&id, 1)).front();
  uint64_t row = 0;
  for (const Group& group : groups_) {
    const uint32_t ordinal = group.dictionary->Find(id);
    for (const auto& [crowd, slot] : group.operands) {
      const bool admitted = crowd->rollout.admits_all() || crowd->rollout.Admits(id);
      row |= (uint64_t{crowd->members.Contains(ordinal)} & uint64_t{admitted}) << slot;
    }
  }
  return (truth_table_ >> row & 1) != 0;
}

std::vector<bool> Checker::Matches(std::span<const RowId> ids) const {
  std::vector<bool> matches(ids.size());
  std::vector<uint64_t> members(crowds_.size());
  std::array<uint32_t, 64> buffer;
  for (size_t start = 0; start < ids.size(); start += buffer.size()) {
    const std::span<const RowId> some =
        ids.subspan(start, std::min(buffer.size(), ids.size() - start));
    const std::span<uint32_t> ordinals(buffer.data(), some.size());
    for (const Group& group : groups_) {
      group.dictionary->Find(some, ordinals);
      for (const auto& [crowd, slot] : group.operands) {
        members[slot] = Admitted(crowd->rollout, some, crowd->members.ContainsEach(ordinals));
      }
    }
    uint64_t answers = Answers(root_, members);
    if (some.size() < buffer.size()) answers &= bitmap::LowBits(some.size());
    for (; answers != 0; answers &= answers - 1) matches[start + std::countr_zero(answers)] = true;
  }
  return matches;
}

}  // namespace rowloom::membership
