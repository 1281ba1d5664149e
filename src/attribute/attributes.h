// Attributes that follow changes: a base block, and an overlay of the rows that changed since.
//
// The overlay is a few small blocks, each under a quarter the size of the one before, so one
// evaluator serves everything. A row is live in one block at most. Once the overlay is an eighth of
// the base, the two are folded into a new base.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "attribute/block.h"
#include "attribute/plan.h"
#include "bitmap/bitset.h"

namespace rowloom::attribute {

// An immutable, thread-safe value. An Update makes the next one, which shares most of it.
class Attributes {
 public:
  // For one thread. Each ordinal is put or deleted once at most.
  class Update {
   public:
    // `fields` are those of the attributes that it will be applied to.
    explicit Update(std::span<const Field* const> fields) : builder_(fields) {}

    absl::Status Put(uint32_t ordinal, std::string_view wire) {
      put_.push_back(ordinal);
      return builder_.Add(ordinal, wire);
    }
    void Delete(uint32_t ordinal) { deleted_.push_back(ordinal); }

   private:
    friend class Attributes;

    BlockBuilder builder_;
    std::vector<uint32_t> put_;
    std::vector<uint32_t> deleted_;
  };

  // `ordinals` is above every ordinal so far, including those of the update.
  absl::StatusOr<Attributes> After(Update update, uint32_t ordinals) const;

  // Counts the rows of which the rule is true. Also stores them in `out`, unless it is null. That
  // and each of `crowds`, which are the members of plan.rule().crowds, has a bit for each ordinal.
  absl::StatusOr<uint64_t> Evaluate(const Plan& plan, std::span<const bitmap::Bitset* const> crowds,
                                    bitmap::Bitset* out) const;

 private:
  struct Layer {
    Block block;
    // The ascending ordinals of its rows. Null for the base, whose rows are the ordinals.
    std::shared_ptr<const std::vector<uint32_t>> ordinals;
    // Null while every row is live.
    std::shared_ptr<const bitmap::Bitset> live;

    void Retire(std::span<const uint32_t> retired);
    absl::Status MoveInto(Update& update) const;
    absl::StatusOr<uint64_t> Evaluate(const Plan& plan,
                                      std::span<const bitmap::Bitset* const> crowds,
                                      bitmap::Bitset* out) const;
  };

  static absl::StatusOr<Layer> BuildBase(Update update, uint32_t ordinals);
  static absl::StatusOr<Layer> BuildOverlay(Update update);

  std::vector<Layer> layers_;  // The base first.
};

}  // namespace rowloom::attribute
