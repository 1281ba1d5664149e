#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "attribute/plan.h"
#include "bitmap/id_dictionary.h"
#include "membership/crowd_loader.h"
#include "tag/tags.h"

namespace rowloom::crowd {

// A rule, with the versions of the crowds that it names.
struct Query {
  // As membership::Origin::inputs_stamp.
  uint64_t InputsStamp() const;

  attribute::Plan plan;
  std::vector<std::shared_ptr<const membership::Crowd>> inputs;
};

struct Selection {
  bitmap::Members members;  // Only its size is set, if that was all that was wanted.
  Position position;
};

// Evaluates rules over one view. Thread-safe.
class Selector {
 public:
  enum class Want { kCount, kMembers };

  // The loader must outlive the selector.
  Selector(const std::shared_ptr<const Feed>& feed, membership::CrowdLoader& loader,
           bool background);

  tag::Tags& tags() { return tags_; }

  // Parses the rule, and loads the current version of each crowd in it.
  absl::StatusOr<Query> Prepare(std::string_view rule) const;
  // Loads those crowds again.
  absl::Status LoadInputs(Query& query) const;

  // At `position` or later.
  absl::StatusOr<Selection> Run(const Query& query, Want want, Position position,
                                absl::Duration timeout = absl::InfiniteDuration());

 private:
  // A crowd's members, as ordinals of the tags' dictionary.
  struct Operand {
    std::shared_ptr<const membership::Crowd> crowd;
    bitmap::IdDictionary dictionary;
    bitmap::Bitset ordinals;
  };

  std::shared_ptr<const Operand> OperandOf(const std::shared_ptr<const membership::Crowd>& crowd,
                                           const bitmap::IdDictionary& dictionary);

  membership::CrowdLoader& loader_;
  tag::Tags tags_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<const Operand>> operands_;  // Newest last. Guarded by mutex_.
};

}  // namespace rowloom::crowd
