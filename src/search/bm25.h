// BM25, in whole points.
//
// Each clause's score in each field is cut to an integer before any are added. Sums of integers do
// not depend on their order, so every way of evaluating a query, over any layout of segments, gives
// the same bits. The formula is also monotonic as rounded, so bounds need no safety margin.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "index/layout.h"
#include "index/postings.h"

namespace rowloom::search {

using Points = int32_t;

inline constexpr float kK1 = 1.2F;
inline constexpr float kB = 0.75F;

inline double InverseFrequency(uint64_t with_term, const index::FieldTotals& totals) {
  return std::log1p((totals.documents - with_term + 0.5) / (with_term + 0.5));
}

// The points for a score of 1, in a query whose weights add up to `total_weight`. It is a power of
// two that keeps every sum below 2^24, so that a sum and its score are exact as floats.
inline double PointsPerScore(double total_weight) {
  return total_weight == 0 ? 1 : std::ldexp(1, 22 - std::ilogb(total_weight));
}

class Bm25 {
 public:
  Bm25() = default;
  // `weight` is the boost times the inverse frequency, in points.
  Bm25(double weight, const index::FieldTotals& totals)
      : weight_(static_cast<float>(weight)), per_token_(kK1 * kB / totals.AverageLength()) {}

  // weight * tf / (tf + k1 * (1 - b + b * length / average length)), and at least one point.
  Points operator()(float frequency, float length) const {
    const float norm = kK1 * (1 - kB) + per_token_ * length;
    return static_cast<Points>(weight_ / (1 + norm / frequency)) + 1;
  }

  Points operator()(const index::Bound& bound) const {
    std::array<Points, index::Bound::kPairs> each;
    for (size_t i = 0; i < each.size(); ++i)
      each[i] = (*this)(bound.frequencies[i], bound.lengths[i]);
    return std::max(std::max(each[0], each[1]), std::max(each[2], each[3]));
  }

 private:
  float weight_ = 0;
  float per_token_ = 0;
};

// A frequency as it is scored. Bounds hold none higher.
inline float CappedFrequency(uint32_t frequency) {
  return static_cast<float>(static_cast<int32_t>(std::min(frequency, index::kMaxLength)));
}

}  // namespace rowloom::search
