// The probabilities at which the combiner gives quantiles. The median is the middle one.
#pragma once

#include <array>

#include "lagwise/normal.hpp"
#include "lagwise/types.hpp"

namespace lagwise::forecast {

inline constexpr std::array<double, 15> kLevels{0.01, 0.025, 0.05, 0.1, 0.2,  0.3,   0.4, 0.5,
                                                0.6,  0.7,   0.8,  0.9, 0.95, 0.975, 0.99};
inline constexpr size_t kMedian = kLevels.size() / 2;
using Quantiles = std::array<double, kLevels.size()>;

// The standard normal distribution's.
inline const Quantiles& normal_scores() {
  static const Quantiles kScores = [] {
    Quantiles scores{};
    std::ranges::transform(kLevels, scores.begin(), normal_quantile);
    return scores;
  }();
  return kScores;
}

}  // namespace lagwise::forecast
