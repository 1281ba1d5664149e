#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "attribute/block.h"
#include "bitmap/bitset.h"
#include "rowloom/record.h"

namespace rowloom::rule {
struct Rule;
}  // namespace rowloom::rule

namespace rowloom::attribute {

// Bits laid out as in bitmap::Bitset, at least one for each row of a block.
using RowBits = std::span<const uint64_t>;

// A rule, ready to be evaluated over any number of blocks. A cheap, thread-safe value. The fields'
// RecordType must outlive it.
class Plan {
 public:
  // Fails as rule::ParseFilter does.
  static absl::StatusOr<Plan> Compile(std::string_view filter,
                                      std::span<const Field* const> fields);
  explicit Plan(rule::Rule rule);

  const rule::Rule& rule() const { return *rule_; }

  // The live rows of which the rule is true, as block.rows() bits. If `live` is empty, every row
  // is live. `crowds` has the members of each of rule().crowds.
  absl::StatusOr<bitmap::Bitset> Select(const Block& block, RowBits live = {},
                                        std::span<const RowBits> crowds = {}) const;
  absl::StatusOr<uint64_t> Count(const Block& block, RowBits live = {},
                                 std::span<const RowBits> crowds = {}) const;

  // Counts those rows, and also stores them in the first words of `out` unless it is empty.
  absl::StatusOr<uint64_t> Evaluate(const Block& block, RowBits live,
                                    std::span<const RowBits> crowds, std::span<uint64_t> out) const;

 private:
  std::shared_ptr<const rule::Rule> rule_;
};

}  // namespace rowloom::attribute
