#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/status.h"
#include "rowloom/position.h"

namespace rowloom::membership {

// Which of a crowd's members conditions admit: those whose ids fall in its first buckets. A bucket
// depends on the id and the crowd's name alone, so a growing rollout drops nobody, new versions
// admit the same ids, and two crowds admit unrelated ones.
class Rollout {
 public:
  static constexpr uint32_t kBuckets = 10'000;

  static absl::StatusOr<uint32_t> BucketsOf(double percent) {
    const double buckets = percent * (kBuckets / 100.0);
    if (percent >= 0 && percent <= 100 && std::abs(buckets - std::round(buckets)) < 1e-6) {
      return static_cast<uint32_t>(std::lround(buckets));
    }
    return InvalidArgument("a rollout is from 0 to 100 percent in steps of 0.01, not ", percent);
  }
  static double PercentOf(uint32_t buckets) { return buckets / (kBuckets / 100.0); }

  Rollout(std::string_view crowd, uint32_t admitted_buckets)
      : seed_(StableHash(crowd)), admitted_buckets_(admitted_buckets) {}

  bool admits_all() const { return admitted_buckets_ >= kBuckets; }
  bool Admits(RowId id) const {
    return StableHash(AsBytes(std::span<const RowId>(&id, 1)), seed_) % kBuckets <
           admitted_buckets_;
  }

 private:
  uint64_t seed_;
  uint32_t admitted_buckets_;
};

}  // namespace rowloom::membership
