#include "crowd/selector.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "base/hash.h"
#include "rule/rule.h"

namespace rowloom::crowd {
namespace {

// Each takes a bit for every row of the table.
constexpr size_t kKeptOperands = 32;

}  // namespace

uint64_t Query::InputsStamp() const {
  std::string stamps;
  for (const auto& input : inputs) AppendFixed(stamps, input->entry.description().stamp);
  return StableHash(stamps);
}

Selector::Selector(const std::shared_ptr<const Feed>& feed, membership::CrowdLoader& loader,
                   bool background)
    : loader_(loader),
      tags_(feed, loader.folder().DictionaryPath(feed->source().table_identity), background) {}

absl::StatusOr<Query> Selector::Prepare(std::string_view rule) const {
  ASSIGN_OR_RETURN(rule::Rule parsed, rule::ParseRule(rule, tags_.feed().fields()));
  Query query{.plan = attribute::Plan(std::move(parsed))};
  RETURN_IF_ERROR(LoadInputs(query));
  return query;
}

absl::Status Selector::LoadInputs(Query& query) const {
  const std::vector<rule::CrowdName>& names = query.plan.rule().crowds;
  query.inputs.resize(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    auto input = loader_.Load(names[i].name);
    RETURN_IF_ERROR(Annotate(input.status(), names[i].place));
    query.inputs[i] = *std::move(input);
  }
  return absl::OkStatus();
}

absl::StatusOr<Selection> Selector::Run(const Query& query, Want want, Position position,
                                        absl::Duration timeout) {
  ASSIGN_OR_RETURN(const auto state, tags_.At(query.plan.rule().fields, position, timeout));
  std::vector<std::shared_ptr<const Operand>> operands;
  std::vector<const bitmap::Bitset*> inputs;
  inputs.reserve(query.inputs.size());
  for (const auto& input : query.inputs) {
    inputs.push_back(&operands.emplace_back(OperandOf(input, state->dictionary))->ordinals);
  }
  Selection selection{.position = state->position};
  bitmap::Members& members = selection.members;
  if (want == Want::kMembers) {
    members.dictionary = state->dictionary;
    members.ordinals = bitmap::Bitset::Uninitialized(state->dictionary.size());
  }
  ASSIGN_OR_RETURN(members.size,
                   state->attributes.Evaluate(
                       query.plan, inputs, want == Want::kMembers ? &members.ordinals : nullptr));
  return selection;
}

std::shared_ptr<const Selector::Operand> Selector::OperandOf(
    const std::shared_ptr<const membership::Crowd>& crowd, const bitmap::IdDictionary& dictionary) {
  const std::lock_guard lock(mutex_);
  const auto kept = std::ranges::find_if(operands_, [&](const auto& operand) {
    return operand->crowd->entry.description().name == crowd->entry.description().name;
  });
  std::shared_ptr<const Operand> operand;
  if (kept != operands_.end()) {
    operand = *kept;
    operands_.erase(kept);
  } else if (operands_.size() == kKeptOperands) {
    operands_.erase(operands_.begin());
  }
  if (operand == nullptr || operand->crowd != crowd ||
      operand->dictionary.size() != dictionary.size() ||
      !operand->dictionary.StartsWith(dictionary)) {
    operand = std::make_shared<Operand>(
        Operand{crowd, dictionary, dictionary.Translate(crowd->ToBitset(), crowd->dictionary)});
  }
  return operands_.emplace_back(std::move(operand));
}

}  // namespace rowloom::crowd
